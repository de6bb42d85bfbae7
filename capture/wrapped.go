package capture

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

const (
	// wrapperReach, in bytes, is how far before a frame a maker's header is looked for.
	wrapperReach = 64
	// wrapperTag is how many bytes must recur there, and wrapperFrames before how many frames at least.
	wrapperTag    = 4
	wrapperFrames = 5
)

var tagPattern = regexp.MustCompile(`^[A-Za-z0-9]+$`)

// unknownWrapper returns an error if a file's first bytes are H.264 or H.265 with a header of the
// maker's own before each frame. libav would take those for part of the video, and invent its times.
func unknownWrapper(start []byte) error {
	header, _, _ := bytes.Cut(start, startCode[1:]) // a plain stream has none
	header = header[max(len(header)-wrapperReach, 0):]
	if len(header) < wrapperTag {
		return nil
	}
	codec, before := H264, [][]byte(nil) // what precedes each frame
	for at, sliced := 0, true; ; {
		gap := bytes.Index(start[at:], startCode[1:])
		if gap < 0 || at+gap+8 > len(start) {
			break
		}
		preceding := start[max(0, at+gap-wrapperReach) : at+gap]
		at += gap + len(startCode[1:])
		unit := start[at : at+5]
		if codecShown(unit) == H265 && startsWithSets(H265, unit) {
			codec = H265
		}
		if sliced && startsFrame(codec, unit) {
			before, sliced = append(before, preceding), false
		}
		role, _ := roleOf(codec, unit)
		sliced = sliced || role.isSlice()
	}
	if len(before) < wrapperFrames {
		return nil
	}
	var found error
	for ; len(header) >= wrapperTag; header = header[1:] {
		tag := header[:wrapperTag]
		lacking := slices.DeleteFunc(slices.Clone(before), func(b []byte) bool { return bytes.Contains(b, tag) })
		if bytes.Count(tag, []byte{0}) > wrapperTag/2 || len(lacking) > len(before)/2 {
			continue
		}
		const advice = "which watchd cannot read; export it as MP4 with the maker's app or player"
		if tagPattern.Match(tag) {
			return fmt.Errorf("the video is in a camera maker's own format, marked %q, %s", tag, advice)
		}
		found = fmt.Errorf("the video is in a camera maker's own format, with a header before each frame, %s", advice)
	}
	return found
}
