package watch

import (
	"watchd/capture"
	"watchd/detect"
	"watchd/flow"
	"watchd/internal/people"
	"watchd/recognize"
)

// Person is someone in one analysed frame. Their ID outlasts a moment out of sight.
type Person struct {
	detect.Track
	// State says what carries them.
	State detect.State
	// Action is smoothed over time, and is recognize.Unknown where the model does not know.
	Action     string
	Confidence float64
	// Window is nil in a track's first frames, and for someone whom only the second look sees.
	// Fresh of its rows are new in this frame.
	Window *flow.Window
	Fresh  int
	// Scores is this window's own, and Smoothed their running mean, by the classes of
	// Result.Model. Both are empty without a window or a model.
	Scores, Smoothed recognize.Scores
}

// Event is something that happened to a person, raised once. It has the Time, the Action, their ID as Track, and their Box.
type Event = people.Event

// The actions of events.
const (
	Fall = people.Fall // once for each fall
	Down = people.Down // after DownAfter on the floor, with or without a fall
	Up   = people.Up   // ends both
)

// DownAfter is how long someone is on the floor before Down is raised.
const DownAfter = people.DownAfter

// Result is what one frame showed. The next Step overwrites it and all that it points to.
type Result struct {
	*capture.Frame
	People []Person
	Events []Event
	// Moving says that someone moved in this frame. The second look lets it see that under a blanket too.
	Moving bool
	// Model gave the scores.
	Model *recognize.Model
	// Room is nil until the second look has seen it. It never changes, and may be kept.
	Room *detect.Room
	// Turned is how many degrees the picture must be turned clockwise to stand upright: 90, 180 or 270.
	// It is 0 for an upright picture, and while that is not known.
	Turned int
}
