package discover

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"watchd/capture"
)

const (
	// largePixels is the size past which decoding costs several times what analysis does.
	largePixels = 1280 * 720
	// smallHeight is the height under which people across a room are too few pixels to find.
	smallHeight = 240
	// slowRate, in frames a second, is the least at which actions are recognised as well as at any other.
	slowRate = 6.9
	// rareKeys leaves room above the advised 2 s.
	rareKeys = 4100 * time.Millisecond
)

var codecNames = map[capture.Codec]string{capture.H264: "H.264", capture.H265: "H.265", capture.MJPEG: "MJPEG"}

// Report returns a line for each thing that is known, and for each piece of advice.
func Report(info capture.Info) string {
	var text strings.Builder
	line := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-11s %s\n", name, fmt.Sprintf(format, args...))
	}
	if info.Tracks != nil {
		line("Tracks", "%s", strings.Join(info.Tracks, ", "))
	}
	if info.Width == 0 {
		return text.String()
	}
	line("Video", "%s", strings.TrimSpace(cmp.Or(codecNames[info.Codec], string(info.Codec))+" "+info.Profile))
	line("Size", "%d×%d", info.Width, info.Height)
	if info.KeyInterval == 0 {
		return text.String()
	}
	line("Rate", "%.1f frames a second", info.Rate)
	line("Key frames", "%s", keyFrames(info))
	line("Bit rate", "%.0f kbit/s", info.BitRate/1000)
	line("B-frames", "%s", map[bool]string{true: "yes", false: "no"}[info.BFrames])
	line("Browsers", "%s", map[bool]string{true: "get it without re-encoding", false: "get it re-encoded, which costs CPU while someone watches"}[info.Playable])
	for _, advice := range advise(info) {
		line("Advice", "%s", advice)
	}
	return text.String()
}

func keyFrames(info capture.Info) string {
	switch seconds := info.KeyInterval.Seconds(); {
	case info.Codec == capture.MJPEG:
		return "every frame"
	case info.KeysRarer:
		return fmt.Sprintf("more than %.0f s apart", seconds)
	default:
		return fmt.Sprintf("every %.1f s", seconds)
	}
}

func advise(info capture.Info) (advice []string) {
	when := func(applies bool, text string) {
		if applies {
			advice = append(advice, text)
		}
	}
	when(info.Width*info.Height > largePixels, "Name the camera's small stream, of about 640×360, as substream. Analysing that costs far less CPU.")
	when(min(info.Width, info.Height) < smallHeight, "People across a room may be missed at this size. Choose about 640×360.")
	when(info.Rate < slowRate, "Set 7 frames a second or more. A fall is over in one.")
	when(info.KeyInterval > rareKeys && info.Codec != capture.MJPEG, "Set a key frame every 1 to 2 s, and turn any smart codec off. After a lost packet, no event is raised until the next.")
	when(info.Codec != capture.H264, "Choose H.264, if the camera has it, so that browsers need no re-encoding.")
	when(info.Codec == capture.H264 && info.BFrames, "Turn B-frames off, or choose the Baseline profile, so that browsers need no re-encoding.")
	when(info.Codec == capture.H264 && !info.BFrames && !info.Playable,
		"Browsers need the Baseline, Main or High profile, upright, with square pixels and true key frames, and without interlacing or reordering.")
	when(info.Damaged > 0, fmt.Sprintf("%d frames lost data on the way. Use TCP, a cable or a lower bit rate.", info.Damaged))
	return advice
}
