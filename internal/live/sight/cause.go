package sight

import (
	"fmt"
	"time"
)

// Cause names one thing that can be wrong with a camera's sight.
type Cause string

// The causes, as the API names them.
const (
	Offline    Cause = "offline"
	Masked     Cause = "masked"
	Covered    Cause = "covered"
	Dark       Cause = "dark"
	Frozen     Cause = "frozen"
	Turned     Cause = "turned"
	Overloaded Cause = "overloaded"
	Damaged    Cause = "damaged"
	Moved      Cause = "moved"
	Slow       Cause = "slow"
	Crowded    Cause = "crowded"
	Paused     Cause = "paused"
	Stream     Cause = "stream"
	Busy       Cause = "busy"
)

// Loss is how much of a camera's sight a cause takes.
type Loss int

const (
	// None leaves falls noticed as usual.
	None Loss = iota
	// Some means that a fall may be missed, or be noticed late.
	Some
	// All means that a fall would almost surely be missed.
	All
)

// kind is what is fixed about a cause.
type kind struct {
	cause Cause
	loss  Loss
	// showAfter is how long the cause must hold to be more than a flicker, a passer-by or a busy moment.
	showAfter       time.Duration
	problem, remedy string
}

// kinds has the gravest first.
var kinds = [...]kind{
	{Offline, All, 0, "the camera sends no video", "check its power, and its cable or Wi-Fi"},
	{Masked, All, 0, "masks hide the whole picture", "remove or shrink them under Zones"},
	{Covered, All, 3 * time.Second, "the camera is covered, or its picture is blank", "clear and clean the lens"},
	{Dark, All, 3 * time.Second, "it is too dark to see, or the lens is covered", "add a night light, turn on the camera's infrared, or uncover it"},
	{Frozen, All, 0, "the picture is frozen", "restart the camera, and its recorder if it has one"},
	{Turned, All, 0, "", ""},
	{Overloaded, All, 5 * time.Second, "the box is overloaded, so analysis is late or leaves out most frames", "give the cameras substreams, watch fewer, or stop other programs"},
	{Damaged, Some, 10 * time.Second, "many frames arrive damaged", "check the camera's cable or Wi-Fi, and use TCP"},
	{Moved, Some, 10 * time.Second, "the camera has moved, pans or is blocked, so its view and zones are out of place",
		"turn it back and stop any panning, or close its event to keep the new view"},
	{Slow, Some, 5 * time.Second, "", "set the camera to 10 frames a second or more, and limit its slow shutter at night"},
	{Crowded, Some, 0, "the limit of people who can be followed is reached, so newcomers are missed", "mask a part of the view"},
	{Paused, All, 0, "the camera is paused", "resume it"},
	{Stream, None, 0, "", "check that stream's address and settings"},
	{Busy, None, 0, "the box is overloaded, so fewer frames are analysed", "give the cameras substreams, or watch fewer"},
}

// words returns what is wrong and what to do about it. Neither names an address, so anyone may read them.
func (m *Monitor) words(k kind, s *spell) (problem, remedy string) {
	problem, remedy = k.problem, k.remedy
	switch k.cause {
	case Offline:
		if m.feed.Unusable {
			return "the camera gives no video that watchd can use", "see the cause on its tile, or in watchd status"
		}
		if s.comesAndGoes() {
			return "the camera's video keeps dropping out", remedy
		}
	case Damaged:
		if m.garbled {
			problem, remedy = "many frames cannot be decoded, though they arrive whole", "turn off the camera's video encryption and any smart codec, or choose another codec"
		}
	case Turned:
		problem = "the picture is turned sideways"
		if m.turned == 180 {
			problem = "the picture is upside down"
		}
		remedy = fmt.Sprintf("set rotate: %d for this camera", (m.rotate+m.turned)%360)
	case Slow:
		problem = fmt.Sprintf("the frame rate is only %.2g a second, which is too slow to see a fall happen", m.slowRate)
	case Stream:
		problem = "the main stream fails, so the substream is shown"
		if m.substreamFailed {
			problem = "the substream fails, so the main stream is analysed, which costs more CPU"
		}
	}
	if s.comesAndGoes() && k.cause != Damaged && k.cause != Moved { // the words of those two cover it
		problem = "again and again, " + problem
	}
	return problem, remedy
}
