package pipeline

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/mot"
)

// Finder says where the people are in each analysed frame.
type Finder interface {
	// Find returns tracks that are valid until the next call.
	Find(pic *detect.Picture, frame *capture.Frame) []detect.Track
	Close()
}

// Boxes names where a video's boxes come from. It is a command-line flag's value.
type Boxes string

// The sources of boxes.
const (
	Detect     Boxes = "detect" // the tracker finds people
	File       Boxes = "file"   // NAME.gt.txt beside the video
	WholeFrame Boxes = "frame"  // the video is already cropped to one person
)

func (b *Boxes) String() string { return string(*b) }

// Type names the flag's values in help.
func (*Boxes) Type() string { return "detect|file|frame" }

// Set parses the flag.
func (b *Boxes) Set(text string) error {
	if !slices.Contains([]Boxes{Detect, File, WholeFrame}, Boxes(text)) {
		return errors.New("use detect, file or frame")
	}
	*b = Boxes(text)
	return nil
}

// Finder returns a new finder for a video. The options matter only to Detect.
func (b *Boxes) Finder(video string, options detect.Options) (Finder, error) {
	switch *b {
	case File:
		tracks, err := mot.ReadFile(strings.TrimSuffix(video, filepath.Ext(video)) + ".gt.txt")
		return Given(tracks), err
	case WholeFrame:
		return &wholeFrame{}, nil
	default:
		return Detector(options)
	}
}

// Detector returns a finder that detects and tracks people.
func Detector(options detect.Options) (Finder, error) {
	tracker, err := detect.NewTracker(options)
	if err != nil {
		return nil, err
	}
	return detector{tracker}, nil
}

type detector struct{ *detect.Tracker }

func (d detector) Find(pic *detect.Picture, frame *capture.Frame) []detect.Track {
	return d.Step(pic, frame.Time)
}

// Given is a finder whose tracks are known beforehand, by frame number.
type Given map[int][]detect.Track

// Find returns the frame's tracks.
func (g Given) Find(_ *detect.Picture, frame *capture.Frame) []detect.Track { return g[frame.Number] }

// Close does nothing.
func (Given) Close() {}

type wholeFrame [1]detect.Track

func (w *wholeFrame) Find(pic *detect.Picture, _ *capture.Frame) []detect.Track {
	w[0] = detect.Track{ID: 1, Box: pic.Bounds(), Score: 1}
	return w[:]
}

func (*wholeFrame) Close() {}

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
