package detect

import (
	"slices"
	"time"
)

// MaxTracks is the most people that a Tracker follows at once, candidates and the lately lost included.
const MaxTracks = 128

// Options configure a Tracker. The zero value is the default.
type Options struct {
	// Detector names a YOLO-family ONNX file to use in place of the embedded detector.
	Detector string
}

// Tracker finds the people in one camera's frames and follows them. It is not safe for concurrent use.
type Tracker struct {
	detector   detector
	background background
	search     search
	people     []person
	lastID     int
	now        time.Duration
	frame      Box

	// Kept between frames only to spare the allocator.
	held       []Box
	views      []view
	detections []detection
	pairings   []pairing
	tracks     []Track
}

// NewTracker returns a Tracker, which the caller closes.
func NewTracker(options Options) (*Tracker, error) {
	if options.Detector == "" {
		return &Tracker{detector: &embedded{}}, nil
	}
	yolo, err := openYOLO(options.Detector)
	if err != nil {
		return nil, err
	}
	return &Tracker{detector: yolo}, nil
}

// Close frees the detector.
func (t *Tracker) Close() { t.detector.close() }

// Step takes the next frame and its time on the video's clock. It returns the people in it,
// in order of ID, in a slice that is valid until the next call.
func (t *Tracker) Step(pic *Picture, at time.Duration) []Track {
	const longestStep = 1 // seconds; a gap in the video says nothing about who is there
	dt := min(max((at-t.now).Seconds(), 0.001), longestStep)
	t.now += time.Duration(dt * float64(time.Second))
	t.resize(pic.Bounds())

	t.held = t.held[:0]
	for i := range t.people {
		if p := &t.people[i]; p.shown || p.ID == 0 {
			t.held = append(t.held, p.motion.box.grown(0.08*p.Box.Size()))
		}
	}
	t.background.update(pic, t.held)

	t.views = t.views[:0]
	for i := range t.people {
		p := &t.people[i]
		if p.predict(&t.background, t.now, dt); p.sought {
			t.views = append(t.views, p.view())
		}
	}
	t.views = t.search.views(t.views, t.frame, &t.background)
	t.detections = merge(t.detector.detect(t.detections[:0], pic, &t.background, t.views))
	for i := range t.detections {
		t.detections[i].looks = appearanceOf(pic, &t.background, t.detections[i].box)
	}

	t.findCover()
	t.match(dt)
	for i := range t.people {
		if p := &t.people[i]; p.sought && !p.matched {
			p.update(nil, t.frame, t.now, dt)
		}
	}
	t.admit()
	t.confirm()
	t.people = slices.DeleteFunc(t.people, t.gone)
	return t.report()
}

// resize keeps people in place when the resolution changes.
func (t *Tracker) resize(frame Box) {
	if frame == t.frame {
		return
	}
	for i := range t.people {
		p, x, y := &t.people[i], frame.W/t.frame.W, frame.H/t.frame.H
		for _, box := range [...]*Box{&p.Box, &p.motion.box, &p.origin} {
			*box = Box{box.X * x, box.Y * y, box.W * x, box.H * y}
		}
		p.motion.rest()
	}
	t.frame = frame
}

// admit makes candidates of the sure detections that nobody claimed.
func (t *Tracker) admit() {
	for i := range t.detections {
		d := &t.detections[i]
		if !d.taken && d.score >= birthScore && d.box.Size() >= smallestPerson && len(t.people) < MaxTracks && !t.doubles(d.box, nil) {
			p := newPerson(d, t.now)
			p.foreground, _ = t.background.activity(d.box)
			p.moving = true
			p.evidence = max(d.score-p.doubt(t.frame), 0)
			t.people = append(t.people, p)
		}
	}
}

// doubles reports whether a box is mostly a part of someone who is seen on this frame, other than self.
func (t *Tracker) doubles(box Box, self *person) bool {
	for i := range t.people {
		p := &t.people[i]
		if p != self && p.unseen == 0 && (p.ID != 0 || self == nil) && box.within(p.motion.box) > partOf {
			return true
		}
	}
	return false
}

var partOf = tune("partOf", 0.7)

// confirm gives an ID to each candidate with enough evidence: that of a lost person, if it is them.
func (t *Tracker) confirm() {
	for i := range t.people {
		p := &t.people[i]
		if p.ID != 0 || p.evidence < enough || t.doubles(p.motion.box, p) {
			continue
		}
		if twin := t.lostTwin(p); twin != nil {
			p.ID, p.travelled = twin.ID, twin.travelled
			twin.ID, twin.evidence = 0, -enough
		} else {
			t.lastID++
			p.ID = t.lastID
		}
	}
}

func (t *Tracker) gone(p person) bool {
	const longestTrial = 25 // looks
	if p.ID == 0 {
		return p.evidence < -0.3 || p.visits > longestTrial
	}
	return !p.shown && (p.unseen > memoryTime || p.doubted > memoryTime && !p.matched) || p.motion.box.within(t.frame) < 0.2
}

// present reports whether to say that a confirmed person is there.
func (t *Tracker) present(p *person) bool {
	inside := p.motion.box.within(t.frame) > 0.9
	switch {
	case p.doubted > 0 && !inside && p.moving:
		return false
	case p.travelled && p.foreground > presentShare && !t.doubles(p.motion.box, p):
		// Someone walked here, and something is here still. People do not vanish: if it does not move, it is them.
		return p.doubted < holdTime || p.shown && (!p.moving || p.Score > 0.15) && (p.Score > 0.1 || p.doubted < 60)
	case p.unseen > 0 && p.moving:
		return p.unseen < coastTime || p.unseen < coveredTime && p.covered > 0.3
	default:
		return p.unseen < coastTime || p.shown && p.unseen < stillTime && p.doubted < stillTime
	}
}

var stillTime = tune("stillTime", 1.2)

// findCover notes how much of each person is behind another: one whose feet are lower in the picture.
func (t *Tracker) findCover() {
	for i := range t.people {
		p := &t.people[i]
		p.covered = 0
		for j := range t.people {
			if other, box := &t.people[j], t.people[j].motion.box; j != i && other.shown && other.unseen == 0 && (p.unseen > 0 || box.Y+box.H > p.motion.box.Y+p.motion.box.H) {
				p.covered = max(p.covered, p.motion.box.within(box))
			}
		}
	}
}

func (t *Tracker) report() []Track {
	t.tracks = t.tracks[:0]
	for i := range t.people {
		if p := &t.people[i]; p.ID != 0 {
			if p.shown = t.present(p); p.shown {
				p.Box = p.motion.box.Intersect(t.frame)
				t.tracks = append(t.tracks, p.Track)
			}
		}
	}
	slices.SortFunc(t.tracks, func(a, b Track) int { return a.ID - b.ID })
	return t.tracks
}
