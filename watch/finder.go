package watch

import (
	"errors"

	"watchd/capture"
	"watchd/detect"
)

// Finder says where the people are in each analysed frame.
type Finder interface {
	// Find returns tracks that are valid until the next call.
	Find(pic *detect.Picture, frame *capture.Frame) []detect.Track
	Close()
}

// Detector returns a finder that detects and tracks people, with the second look if its model is installed.
func Detector(options detect.Options) (Finder, error) {
	look, err := detect.OpenSecondLook(options.SecondLook)
	if err != nil && !errors.Is(err, detect.ErrNoSecondLook) {
		return nil, err
	}
	tracker, err := detect.NewTracker(options)
	if err != nil {
		return nil, err
	}
	return detector{tracker, look}, nil
}

type detector struct {
	*detect.Tracker
	look *detect.SecondLook
}

func (d detector) Find(pic *detect.Picture, frame *capture.Frame) []detect.Track {
	return d.Step(pic, frame.Time)
}

// Outline returns the foreground at a box in the last frame. Only a finder that detects has any.
func (p *Pipeline) Outline(box detect.Box) detect.Outline {
	if d, detects := p.finder.(detector); detects {
		return d.Outline(box)
	}
	return detect.Outline{}
}

// Stirring reports whether anyone moved in the last frame. A finder that cannot tell says that they did.
func (p *Pipeline) Stirring() bool {
	d, ok := p.finder.(detector)
	return !ok || d.Stirring()
}

// Full reports whether the finder follows as many people as it can.
func (p *Pipeline) Full() bool {
	finder, limited := p.finder.(interface{ Full() bool })
	return limited && finder.Full()
}
