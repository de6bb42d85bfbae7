package detect

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// Where each answer starts among a cell's outputs. See training/secondlook/heads.py.
const scoreOutput, boxOutput, stateOutput, surfaceOutput, turnOutput = 0, 1, 5, 9, 16

const (
	nominalCells   = 5    // along each side of a box whose outputs are 0
	faintestFigure = 0.15 // the least score that is listed
)

// Figure is a person, as the second look sees them.
type Figure struct {
	Box Box
	// Score is the confidence that this is a person, from 0 to 1.
	Score float64
	// State holds the probability of each state.
	State [States]float32
	// Screen and Mirror are the probabilities that this is only a picture of someone.
	Screen, Mirror float32
}

// Survey is what the second look saw in one shot. Its boxes are in the frame's pixels.
type Survey struct {
	// Area is the part of the frame that was looked at, and Whole says that it is all of it.
	Area  Box
	Whole bool
	// Cell is the side of a patch. People under about two of them are missed.
	Cell float64
	// Contrast is the deviation of the luma, in grey levels.
	Contrast float64
	// People are best first, and include doubtful ones.
	People []Figure
	// Turn holds the probability that the picture is upright after 0, 1, 2 or 3 quarter turns clockwise.
	Turn [4]float32

	columns, rows int
	surfaces      [][Surfaces]float32
}

func readSurvey(out *tensor, shot *Shot) *Survey {
	s := &Survey{Area: shot.area, Whole: shot.area == shot.frame, Cell: shot.area.W / float64(out.w), columns: out.w, rows: out.h}
	s.surfaces = make([][Surfaces]float32, out.w*out.h)
	for i := range s.surfaces {
		cell := out.at(i%out.w, i/out.w)
		s.surfaces[i] = [Surfaces]float32(cell[surfaceOutput:])
		softmax(s.surfaces[i][:])
		for quarters := range s.Turn {
			s.Turn[quarters] += cell[turnOutput+quarters] / float32(len(s.surfaces))
		}
	}
	softmax(s.Turn[:])
	for i := range s.surfaces {
		if figure, found := s.figureAt(out, image.Pt(i%out.w, i/out.w)); found {
			s.People = append(s.People, figure)
		}
	}
	slices.SortStableFunc(s.People, func(a, b Figure) int { return cmp.Compare(b.Score, a.Score) })
	for i := len(s.People) - 1; i > 0; i-- {
		if f := s.People[i]; slices.ContainsFunc(s.People[:i], f.doubles) {
			s.People = slices.Delete(s.People, i, i+1)
		}
	}
	return s
}

// doubles reports whether a figure is the same person as a better one, or a part of them.
func (f Figure) doubles(better Figure) bool {
	return f.Box.IoU(better.Box) > samePerson || f.Score < sureScore && max(f.Box.Within(better.Box), better.Box.Within(f.Box)) > sameBox
}

// figureAt returns the person at a cell whose score is a peak. The cells about it help to describe them.
func (s *Survey) figureAt(out *tensor, peak image.Point) (f Figure, found bool) {
	if f.Score = sigmoid(out.at(peak.X, peak.Y)[scoreOutput]); f.Score < faintestFigure {
		return f, false
	}
	var total float64
	for n := range 9 {
		at := peak.Add(image.Pt(n%3-1, n/3-1))
		if !at.In(image.Rect(0, 0, out.w, out.h)) {
			continue
		}
		cell := out.at(at.X, at.Y)
		score := sigmoid(cell[scoreOutput])
		if score > f.Score {
			return f, false
		}
		total += score * score
		share, state, b := score*score/total, [States]float32(cell[stateOutput:]), cell[boxOutput:]
		f.Box = f.Box.toward(BoxAround(float64(at.X)+0.5+float64(b[0]), float64(at.Y)+0.5+float64(b[1]),
			nominalCells*math.Exp(float64(b[2])), nominalCells*math.Exp(float64(b[3]))), share)
		softmax(state[:])
		blend(f.State[:], state[:], float32(share))
		surfaces := &s.surfaces[at.Y*out.w+at.X]
		f.Screen, f.Mirror = f.Screen+float32(share)*(surfaces[Screen]-f.Screen), f.Mirror+float32(share)*(surfaces[Mirror]-f.Mirror)
	}
	f.Box = f.Box.Stretched(s.Cell, s.Area.H/float64(out.h))
	f.Box.X, f.Box.Y = f.Box.X+s.Area.X, f.Box.Y+s.Area.Y
	f.Box = f.Box.Intersect(s.Area)
	return f, f.Box.Area() > 0
}

// surfacesAt interpolates between the cells about a point.
func (s *Survey) surfacesAt(at Point) [Surfaces]float32 {
	x, y := tapAt(at[0]*float64(s.columns), s.columns), tapAt(at[1]*float64(s.rows), s.rows)
	across := func(row int32) [Surfaces]float32 {
		cells := s.surfaces[int(row)*s.columns:]
		left := cells[x.first]
		blend(left[:], cells[x.second][:], x.weight)
		return left
	}
	above, below := across(y.first), across(y.second)
	blend(above[:], below[:], y.weight)
	return above
}
