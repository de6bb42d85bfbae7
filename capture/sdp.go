package capture

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"strings"
)

var setsPattern = regexp.MustCompile(`sprop-(?:parameter-sets|vps|sps|pps)=([^;\r\n]*);?`)

// mendSDP drops what watchd can do without from a stream's description, because a fault anywhere
// would fail the whole: other tracks than video, and malformed parameter sets, which the stream repeats.
func mendSDP(sdp []byte) []byte {
	if !bytes.Contains(sdp, []byte("\nm=video")) {
		return sdp
	}
	var kept []byte
	keep := true
	for line := range bytes.Lines(sdp) {
		if bytes.HasPrefix(line, []byte("m=")) {
			keep = bytes.HasPrefix(line, []byte("m=video"))
		}
		if keep {
			kept = append(kept, line...)
		}
	}
	return setsPattern.ReplaceAllFunc(kept, func(parameter []byte) []byte {
		for set := range bytes.SplitSeq(setsPattern.FindSubmatch(parameter)[1], []byte(",")) {
			if _, err := base64.StdEncoding.AppendDecode(nil, set); err != nil {
				return nil
			}
		}
		return parameter
	})
}

var (
	trackPattern = regexp.MustCompile(`^m=(\w{1,20}) \S+ \S+ (\d*)|^a=rtpmap:\d+ +([\w.-]{1,40})`)
	// staticFormats are the payload types of RFC 3551 that cameras use. They need no rtpmap.
	staticFormats = map[string]string{"0": "PCMU", "8": "PCMA", "14": "MPA", "26": "JPEG"}
)

// tracksOf names each track in a description, as in "audio PCMU", even if it is malformed.
func tracksOf(sdp []byte) (tracks []string) {
	const mostTracks = 32
	var kind string // of the last track, until it has its first rtpmap
	for line := range strings.Lines(string(sdp)) {
		switch match := trackPattern.FindStringSubmatch(line); {
		case match == nil:
		case match[1] != "" && len(tracks) == mostTracks:
			return tracks
		case match[1] != "":
			kind, tracks = match[1], append(tracks, strings.TrimSpace(match[1]+" "+staticFormats[match[2]]))
		case kind != "":
			kind, tracks[len(tracks)-1] = "", kind+" "+match[3]
		}
	}
	return tracks
}
