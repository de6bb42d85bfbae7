package scene

import (
	"image"
	"math"

	"watchd/detect"

	"gonum.org/v1/gonum/spatial/r3"
)

// A View draws a scene as one camera sees it. It is for one goroutine.
type View struct {
	scene *Scene
	lens  lens
	light r3.Vec // in the camera's coordinates

	room      *image.YCbCr // without figures
	roomDepth []float32
	surfaces  []detect.Surface
	grain     []int8

	frame *image.YCbCr
	depth []float32
	owner []uint8 // the id of the figure that each pixel shows
	parts []part
	poses []posed
}

// posed is one figure in the frame being drawn.
type posed struct {
	truth    Truth
	skeleton skeleton
	area     image.Rectangle
}

// View returns the view of the camera with an index in Cameras. Width and height must be even.
func (s *Scene) View(camera, width, height int) *View {
	area := image.Rect(0, 0, width, height)
	v := &View{
		scene: s, lens: newLens(s.Cameras[camera], area),
		frame: image.NewYCbCr(area, image.YCbCrSubsampleRatio420),
		depth: make([]float32, width*height), owner: make([]uint8, width*height),
	}
	v.light = v.lens.direction(s.light)
	v.drawRoom()
	if s.Noise > 0 {
		d := newDice(uint64(camera), 2)
		v.grain = make([]int8, 2*width*height)
		for i := range v.grain {
			v.grain[i] = int8(math.Round(d.NormFloat64() * s.Noise))
		}
	}
	return v
}

// Frame draws the scene at a time, in video's limited range, and lists the figures that show.
// The next call overwrites the picture.
func (v *View) Frame(t float64) (*image.YCbCr, []Truth) {
	copy(v.frame.Y, v.room.Y)
	copy(v.frame.Cb, v.room.Cb)
	copy(v.frame.Cr, v.room.Cr)
	copy(v.depth, v.roomDepth)
	clear(v.owner)

	v.poses = v.poses[:0]
	for _, f := range v.scene.figures {
		at, action := f.at(t)
		s := f.body.settle(at)
		posture := f.body.posture(at.pose, &s)
		carried := at.pose[seat] > 0 && s.pelvis.at.Y-at.pose[seat] < 0.25
		v.poses = append(v.poses, posed{truth: Truth{ID: f.id, Action: action, Posture: posture, OnFurniture: carried, State: stateOf(posture, carried, &s)}, skeleton: s})
		if !f.pet {
			v.drawShadow(&s)
		}
	}
	for i, f := range v.scene.figures {
		v.parts = f.flesh(v.parts[:0], &v.poses[i].skeleton, t)
		v.poses[i].area = v.drawParts(v.parts, uint8(f.id))
	}
	var truths []Truth
	for i := range v.poses {
		if p := &v.poses[i]; !v.scene.figures[i].pet && v.measure(p) {
			truths = append(truths, p.truth)
		}
	}
	v.addGrain(t)
	return v.frame, truths
}

// Surface returns what a pixel shows of the empty room, and whether a figure hid it in the last frame.
func (v *View) Surface(x, y int) (surface detect.Surface, hidden bool) {
	return v.surfaces[y*v.frame.YStride+x], v.owner[y*v.frame.YStride+x] != 0
}

// measure fills in a figure's box and visible share, and says whether any of it shows.
func (v *View) measure(p *posed) bool {
	id, width := uint8(p.truth.ID), v.frame.YStride
	left, top, right, bottom := p.area.Max.X, p.area.Max.Y, -1, -1
	for y := p.area.Min.Y; y < p.area.Max.Y; y++ {
		for x := p.area.Min.X; x < p.area.Max.X; x++ {
			if v.owner[y*width+x] == id {
				left, top, right, bottom = min(left, x), min(top, y), max(right, x), y
			}
		}
	}
	box := &p.truth.Box
	box.X, box.Y, box.W, box.H = float64(left), float64(top), float64(right-left+1), float64(bottom-top+1)

	s := &p.skeleton
	landmarks := [...]r3.Vec{s.head.at, s.chest.at, s.waist.at, s.pelvis.at, s.elbow[0], s.elbow[1], s.knee[0], s.knee[1], s.ankle[0], s.ankle[1]}
	seen := 0
	for _, landmark := range landmarks {
		place := v.lens.local(landmark)
		x, y := v.lens.project(place)
		if at := image.Pt(int(x), int(y)); place.Z > nearPlane && at.In(v.lens.area) && v.owner[at.Y*width+at.X] == id {
			seen++
		}
	}
	p.truth.Visible = float64(seen) / float64(len(landmarks))
	return right >= 0
}

// addGrain adds a stretch of the stored noise, chosen by the time.
func (v *View) addGrain(t float64) {
	if v.grain == nil {
		return
	}
	luma := v.frame.Y
	grain := v.grain[newDice(math.Float64bits(t), 3).IntN(len(luma)):]
	for i, y := range luma {
		luma[i] = uint8(min(max(int(y)+int(grain[i]), 0), 255))
	}
}
