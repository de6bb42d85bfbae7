package detect

import (
	"math"
	"slices"

	"gocv.io/x/gocv"
)

// Surface is what a part of the picture shows.
type Surface int

// The surfaces that the second look tells apart.
const (
	Other Surface = iota
	Floor
	Bed
	Sofa
	Chair
	Screen
	Mirror
	Surfaces // how many there are
)

// String returns the surface's name in lower case.
func (s Surface) String() string {
	return [Surfaces]string{"other", "floor", "bed", "sofa", "chair", "screen", "mirror"}[s]
}

// A Room has this many cells, whatever the picture's shape.
const (
	RoomColumns = 64
	RoomRows    = 48
)

const (
	roomMemory  = 0.3 // the weight of the latest survey
	anotherView = 0.3 // the share of the cells that must change their surface for the map to be drawn afresh
	// LeastContrast is the Survey.Contrast under which the picture is too dark to show what is not there.
	LeastContrast = 7
	// leastPiece is the share of the picture from which a piece of furniture is outlined.
	leastPiece = 0.008
)

// Room is a map of what a camera's view shows without people. It never changes once it is made,
// and a nil Room knows nothing. Its boxes and points are fractions of the picture.
type Room struct {
	// Cells holds each surface's probability, in 255ths, row by row.
	Cells [RoomColumns * RoomRows][Surfaces]uint8
}

// Piece is one piece of furniture, or a stretch of floor.
type Piece struct {
	Surface Surface
	Outline Polygon
}

// With returns the map after a survey of the whole frame. What people hide stays as it was.
// A view that is mostly new, as when the camera has been moved, replaces the map.
func (r *Room) With(s *Survey) *Room {
	if !s.Whole || s.Contrast < LeastContrast || s.surfaces == nil {
		return r
	}
	seen := &Room{}
	var hidden [len(seen.Cells)]bool
	changed := 0
	for i := range seen.Cells {
		at := cellCentre(i)
		for surface, p := range s.surfacesAt(at) {
			seen.Cells[i][surface] = uint8(255*p + 0.5)
		}
		spot := BoxAround(at[0]*s.Area.W, at[1]*s.Area.H, 1, 1)
		hidden[i] = slices.ContainsFunc(s.People, func(f Figure) bool { return max(f.Screen, f.Mirror) < 0.5 && spot.Within(f.Box) > 0 })
		if r != nil && !hidden[i] && r.likeliest(i) != seen.likeliest(i) {
			changed++
		}
	}
	if r == nil || float64(changed) > anotherView*float64(len(seen.Cells)) {
		return seen
	}
	for i, was := range r.Cells {
		for surface, p := range seen.Cells[i] {
			seen.Cells[i][surface] = uint8((1-roomMemory)*float64(was[surface]) + roomMemory*float64(p) + 0.5)
		}
		if hidden[i] {
			seen.Cells[i] = was
		}
	}
	return seen
}

func cellCentre(i int) Point {
	return Point{(float64(i%RoomColumns) + 0.5) / RoomColumns, (float64(i/RoomColumns) + 0.5) / RoomRows}
}

func (r *Room) likeliest(cell int) Surface {
	return Surface(slices.Index(r.Cells[cell][:], slices.Max(r.Cells[cell][:])))
}

// Share returns how much of a box shows any of some surfaces, from 0 to 1.
func (r *Room) Share(box Box, surfaces ...Surface) float64 {
	cells := box.Cells(RoomColumns, RoomRows)
	if r == nil || cells.Empty() {
		return 0
	}
	sum := 0
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for x := cells.Min.X; x < cells.Max.X; x++ {
			for _, surface := range surfaces {
				sum += int(r.Cells[y*RoomColumns+x][surface])
			}
		}
	}
	return float64(sum) / float64(255*cells.Dx()*cells.Dy())
}

// Pieces outlines the floor, and then the furniture.
func (r *Room) Pieces() (pieces []Piece) {
	if r == nil {
		return nil
	}
	mask := gocv.NewMatWithSize(RoomRows, RoomColumns, gocv.MatTypeCV8U)
	defer func() { _ = mask.Close() }()
	for surface := Floor; surface < Surfaces; surface++ {
		for i := range r.Cells {
			var inside uint8
			if r.likeliest(i) == surface {
				inside = 1
			}
			mask.SetUCharAt(i/RoomColumns, i%RoomColumns, inside)
		}
		contours := gocv.FindContours(mask, gocv.RetrievalExternal, gocv.ChainApproxSimple)
		for i := range contours.Size() {
			if gocv.ContourArea(contours.At(i)) < leastPiece*float64(len(r.Cells)) {
				continue
			}
			piece, corners := Piece{Surface: surface}, gocv.ApproxPolyDP(contours.At(i), 1, true)
			for _, corner := range corners.ToPoints() {
				at := cellCentre(corner.Y*RoomColumns + corner.X)
				piece.Outline = append(piece.Outline, Point{math.Round(1000*at[0]) / 1000, math.Round(1000*at[1]) / 1000})
			}
			if corners.Close(); len(piece.Outline) >= 3 {
				pieces = append(pieces, piece)
			}
		}
		contours.Close()
	}
	return pieces
}
