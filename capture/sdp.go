package capture

import (
	"bytes"
	"encoding/base64"
	"regexp"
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
