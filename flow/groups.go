package flow

import (
	"time"

	"watchd/detect"
)

// groups lists a row's channels in order. To add channels, write a part and append a line:
// older models go on working, as they read only the groups that they were trained on.
// Never change what a released group computes.
var groups = []group{
	{Group{"polar-gradient/1", polarChannels}, func() part { return polarGradient{} }},
	{Group{"polar-flow/1", polarChannels}, func() part { return polarFlow{} }},
	{Group{"shape/1", zoneChannels}, func() part { return shape{} }},
	{Group{"motion/1", motionChannels}, func() part { return &motion{} }},
	{Group{"trail/1", trailChannels}, func() part { return &trail{} }},
	{Group{"limbs/1", limbChannels}, func() part { return &limbs{} }},
	{Group{"body/1", bodyChannels}, func() part { return &body{} }},
	{Group{"context/1", contextChannels}, func() part { return &context{} }},
}

// Group names a run of channels. The name ends in the version of their definition.
type Group struct {
	Name     string
	Channels int
}

type group struct {
	Group
	start func() part // makes the part for one track
}

// part computes one group of channels for one track, and may remember that track's past.
type part interface {
	// describe fills dst, which is zeroed. It is called once for each Step, so twice with
	// the same sighting when the source is slower than that.
	describe(dst []float32, s *sighting)
}

// stretcher is a part that remembers source pixels, and so must follow a change of resolution.
type stretcher interface{ stretch(x, y float64) }

// sighting is what is known of a track in one frame.
type sighting struct {
	track detect.Track
	frame detect.Box    // the whole picture
	at    time.Duration // on the video's clock
	first bool          // the track has no earlier row
	rows  int           // how many it has, with this one
	row   []float32     // filled as far as the earlier groups
	field field
}

// Groups returns the descriptor's layout, which a model stores to know what it can read.
func Groups() []Group {
	layout := make([]Group, len(groups))
	for i, g := range groups {
		layout[i] = g.Group
	}
	return layout
}

// Channels returns the length of a row.
func Channels() int { return rowLength }

var rowLength = ChannelsOf(Groups())

// ChannelsOf returns the length of a row with some layout, such as an older model's.
func ChannelsOf(layout []Group) (total int) {
	for _, g := range layout {
		total += g.Channels
	}
	return total
}
