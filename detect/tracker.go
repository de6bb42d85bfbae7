package detect

import (
	"image"
	"slices"
	"time"
)

// MaxTracks is the most people that a Tracker follows at once, candidates and the lately lost included.
const MaxTracks = 128

// Options configure a Tracker. The zero value is the default.
type Options struct {
	// Detector names a YOLO-family ONNX file to use in place of the embedded detector.
	Detector string
	// Custom, if given, is used in place of either. It stays the caller's to close.
	Custom Detector
	// SecondLook is the folder for OpenSecondLook. A Tracker does not read it, but package watch does.
	SecondLook string
}

// Tracker finds the people in one camera's frames and follows them. It is not safe for concurrent use.
type Tracker struct {
	searcher   searcher
	close      func()
	background background
	search     search
	people     []person
	lastID     int
	now        time.Duration
	frame      Box
	unknown    []Box // where the background holds a person

	// Kept between frames only to spare the allocator.
	held       []Box
	views      []view
	detections []detection
	pairings   []pairing
	tracks     []Track
}

// NewTracker returns a Tracker, which the caller closes.
func NewTracker(options Options) (*Tracker, error) {
	if options.Custom != nil {
		return &Tracker{searcher: &custom{Detector: options.Custom}}, nil
	}
	if options.Detector == "" {
		return &Tracker{searcher: embedded{}}, nil
	}
	yolo, err := openYOLO(options.Detector)
	if err != nil {
		return nil, err
	}
	return &Tracker{searcher: &custom{Detector: yolo}, close: yolo.net.Close}, nil
}

// Close frees the detector.
func (t *Tracker) Close() {
	if t.close != nil {
		t.close()
	}
}

// Step takes the next frame and its time on the video's clock. It returns the people in it,
// in order of ID, in a slice that is valid until the next call.
func (t *Tracker) Step(pic *Picture, at time.Duration) []Track {
	const longestStep = 1 // seconds; a gap in the video says nothing about who is there
	dt := min(max((at-t.now).Seconds(), 0.001), longestStep)
	t.now += time.Duration(dt * float64(time.Second))
	t.resize(pic.Bounds())

	t.learnBackground(pic)

	t.views = t.views[:0]
	for i := range t.people {
		p := &t.people[i]
		if p.predict(&t.background, t.now, dt); p.sought {
			t.views = append(t.views, p.view())
		}
	}
	t.views = t.search.views(t.views, t.frame, &t.background)
	t.detections = merge(t.searcher.detect(t.detections[:0], pic, &t.background, t.views))
	for i := range t.detections {
		d := &t.detections[i]
		d.looks = appearanceOf(pic, &t.background, d.box)
		d.foreground, _ = t.background.activity(d.box)
	}

	t.findCover()
	t.match(dt)
	for i := range t.people {
		if p := &t.people[i]; p.sought && !p.matched {
			p.update(nil, t.frame, t.now, dt)
		}
		t.followForeground(&t.people[i], dt)
	}
	t.admit()
	t.confirm()
	t.joinParts(dt)
	t.report()
	t.people = slices.DeleteFunc(t.people, t.gone)
	return t.tracks
}

// learnBackground keeps people out of the background. Where it already holds someone, as at
// the start, it stays unknown until nobody is there, so that they leave no ghost.
func (t *Tracker) learnBackground(pic *Picture) {
	t.held = t.held[:0]
	for i := range t.people {
		if p := &t.people[i]; p.shown || p.ID == 0 {
			t.held = append(t.held, withFringe(p.motion.box))
		}
	}
	if t.background.update(pic, t.held, t.unknown) {
		t.unknown = append(t.unknown[:0], t.held...)
		for i := range t.people {
			t.people[i].absorbed = true
		}
	}
	t.unknown = slices.DeleteFunc(t.unknown, func(place Box) bool {
		return !slices.ContainsFunc(t.held, func(box Box) bool { return box.Within(place) > 0.1 })
	})
	for i := range t.people {
		if p := &t.people[i]; p.foreground > presentShare && !t.unknownUnder(p.motion.box) {
			p.absorbed = false
		}
	}
}

// withFringe returns the area that a person takes up in the background: limbs and blur reach past their box.
func withFringe(box Box) Box { return box.Grown(0.08 * box.Size()) }

func (t *Tracker) unknownUnder(box Box) bool {
	return slices.ContainsFunc(t.unknown, func(place Box) bool { return box.Within(place) > 0.3 })
}

// resize keeps people in place when the resolution changes.
func (t *Tracker) resize(frame Box) {
	if frame == t.frame {
		return
	}
	x, y := frame.W/t.frame.W, frame.H/t.frame.H
	for i, place := range t.unknown {
		t.unknown[i] = place.Stretched(x, y)
	}
	for i := range t.people {
		p := &t.people[i]
		for _, box := range [...]*Box{&p.Box, &p.motion.box, &p.origin} {
			*box = box.Stretched(x, y)
		}
		p.motion.rest()
	}
	t.frame = frame
}

func (t *Tracker) report() {
	t.tracks = t.tracks[:0]
	for i := range t.people {
		if p := &t.people[i]; p.ID != 0 {
			if p.shown = t.present(p); p.shown {
				p.Box, p.AtEdge = p.motion.box.Intersect(t.frame), p.motion.box.touches(t.frame)
				t.tracks = append(t.tracks, p.Track)
			}
		}
	}
	slices.SortFunc(t.tracks, func(a, b Track) int { return a.ID - b.ID })
}

// Full reports whether the Tracker is at MaxTracks, and so takes on nobody new.
func (t *Tracker) Full() bool { return len(t.people) >= MaxTracks }

// Stirring reports whether anyone moved in the last frame, or anything that may turn out to be someone.
func (t *Tracker) Stirring() bool {
	return slices.ContainsFunc(t.people, func(p person) bool { return p.stirring && (p.shown || p.ID == 0) || p.moving && p.shown })
}

// Background returns a copy of what the view looks like without people, or nil while that is not known.
func (t *Tracker) Background() *image.Gray {
	b := &t.background
	if b.mean == nil || len(t.unknown) > 0 {
		return nil
	}
	return &image.Gray{Pix: slices.Clone(b.mean), Stride: b.foreground.Stride, Rect: b.foreground.Rect}
}

// SetBackground comes before the first frame, with an earlier Tracker's Background. If the view is
// still the same, someone who is already there stands out from it.
func (t *Tracker) SetBackground(earlier *image.Gray) { t.background.earlier = earlier }
