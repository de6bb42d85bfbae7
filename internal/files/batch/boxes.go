package batch

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"watchd/capture"
	"watchd/detect"
	"watchd/watch"
)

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
func (b *Boxes) Finder(video string, options detect.Options) (watch.Finder, error) {
	switch *b {
	case File:
		tracks, err := ReadMOTFile(strings.TrimSuffix(video, filepath.Ext(video)) + ".gt.txt")
		return given(tracks), err
	case WholeFrame:
		return &wholeFrame{}, nil
	default:
		return watch.Detector(options)
	}
}

// given is a finder whose tracks are known beforehand, by frame number.
type given map[int][]detect.Track

// Find returns the frame's tracks.
func (g given) Find(_ *detect.Picture, frame *capture.Frame) []detect.Track { return g[frame.Number] }

// Close does nothing.
func (given) Close() {}

type wholeFrame [1]detect.Track

func (w *wholeFrame) Find(pic *detect.Picture, _ *capture.Frame) []detect.Track {
	w[0] = detect.Track{ID: 1, Box: pic.Bounds(), Score: 1}
	return w[:]
}

func (*wholeFrame) Close() {}
