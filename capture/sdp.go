package capture

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mpeg4 is MPEG-4 Part 2, which old cameras send.
const mpeg4 Codec = "mpeg4"

// rtpCodecs are by their names in a description, in capitals and without dots.
var rtpCodecs = map[string]Codec{"H264": H264, "H265": H265, "HEVC": H265, "JPEG": MJPEG, "MP4V-ES": mpeg4}

// staticFormats are the payload types of RFC 3551 that cameras use. They need no rtpmap.
var staticFormats = map[string]string{"0": "PCMU", "8": "PCMA", "14": "MPA", "26": "JPEG", "32": "MPV", "33": "MP2T"}

// section is the part of a description (SDP) that is about the session, or about one track.
// Cameras get every field wrong in some way, so only what is needed is read, and nothing is an error.
type section struct {
	fields     []string // of a track's m= line: its kind, port, protocol and payload types
	attributes []string
}

func sectionsOf(sdp []byte) []section {
	const mostTracks = 32
	sections := []section{{}}
	for line := range strings.FieldsFuncSeq(string(sdp), func(r rune) bool { return r == '\r' || r == '\n' || r == 0 }) {
		switch kind, value, _ := strings.Cut(strings.TrimSpace(line), "="); {
		case kind == "m" && len(sections) > mostTracks:
			return sections
		case kind == "m":
			sections = append(sections, section{fields: strings.Fields(value)})
		case kind == "a":
			last := &sections[len(sections)-1]
			last.attributes = append(last.attributes, value)
		}
	}
	return sections
}

// attribute returns the value of the first attribute with a name. If a payload type is given, the value must begin with that.
func (s section) attribute(name, payloadType string) string {
	for _, attribute := range s.attributes {
		key, value, _ := strings.Cut(attribute, ":")
		if value = strings.TrimSpace(value); !strings.EqualFold(strings.TrimSpace(key), name) {
			continue
		} else if payloadType == "" {
			return value
		}
		if words := strings.Fields(value); len(words) > 1 && words[0] == payloadType {
			return strings.Join(words[1:], " ")
		}
	}
	return ""
}

// has reports whether there is an attribute that takes no value.
func (s section) has(name string) bool {
	return slices.ContainsFunc(s.attributes, func(attribute string) bool { return strings.EqualFold(attribute, name) })
}

// payloadTypes returns those of the m= line, and then that of the first rtpmap, which some cameras list there wrongly.
func (s section) payloadTypes() []string {
	mapped, _, _ := strings.Cut(s.attribute("rtpmap", ""), " ")
	return append(slices.Clone(s.fields[min(3, len(s.fields)):]), mapped)
}

// encoding returns a payload type's name, and its clock rate if it has one.
func (s section) encoding(payloadType string) (name string, rate int64) {
	parts := strings.Split(s.attribute("rtpmap", payloadType)+"/", "/")
	rate, _ = strconv.ParseInt(strings.TrimSpace(parts[1]), 10, 32)
	return cmp.Or(strings.TrimSpace(parts[0]), staticFormats[payloadType]), rate
}

var namePattern = regexp.MustCompile(`^[\w.-]{1,40}`)

// tracksOf names each track in a description, as in "audio PCMU".
func tracksOf(sections []section) (tracks []string) {
	for _, s := range sections {
		if len(s.fields) > 0 {
			name, _ := s.encoding(s.payloadTypes()[0])
			tracks = append(tracks, strings.TrimSpace(namePattern.FindString(s.fields[0])+" "+namePattern.FindString(name)))
		}
	}
	return tracks
}

// videoTrack is what watchd needs to know of the track that it plays.
type videoTrack struct {
	codec       Codec
	payloadType uint8
	rate        int64  // ticks of its clock in a second
	header      []byte // the parameter sets, in Annex B form
	interleaved bool   // its units are not sent in decoding order
	control     string
	crypto      string // the SRTP key, if the description itself holds it
	secure      bool   // the profile is SAVP
	mikey       string
}

// videoOf returns the first video track that can be decoded, or nil.
func videoOf(sections []section) *videoTrack {
	for _, s := range sections {
		if len(s.fields) == 0 || !strings.EqualFold(s.fields[0], "video") {
			continue
		}
		for _, payloadType := range s.payloadTypes() {
			name, rate := s.encoding(payloadType)
			codec := rtpCodecs[strings.ToUpper(strings.ReplaceAll(name, ".", ""))]
			number, err := strconv.ParseUint(payloadType, 10, 7)
			if codec == "" || err != nil {
				continue
			}
			if rate <= 0 {
				rate = rtpRate
			}
			shared := func(name string) string { return cmp.Or(s.attribute(name, ""), sections[0].attribute(name, "")) }
			track := &videoTrack{
				codec: codec, payloadType: uint8(number), rate: rate, control: strings.TrimPrefix(s.attribute("control", ""), "*"),
				crypto: shared("crypto"), mikey: shared("key-mgmt"), secure: len(s.fields) > 2 && strings.Contains(s.fields[2], "SAVP"),
			}
			track.readParameters(s.attribute("fmtp", payloadType))
			return track
		}
	}
	return nil
}

// readParameters skips any that is malformed. The stream repeats its parameter sets.
func (t *videoTrack) readParameters(fmtp string) {
	for parameter := range strings.SplitSeq(fmtp, ";") {
		switch key, value, _ := strings.Cut(strings.TrimSpace(parameter), "="); strings.ToLower(key) {
		case "sprop-parameter-sets", "sprop-vps", "sprop-sps", "sprop-pps":
			for set := range strings.SplitSeq(value, ",") {
				if unit, err := base64.RawStdEncoding.DecodeString(strings.Trim(set, "= ")); err == nil {
					t.header = appendUnits(t.header, unit)
				}
			}
		case "sprop-max-don-diff":
			t.interleaved = strings.Trim(value, "0 ") != ""
		case "config":
			if t.codec == mpeg4 {
				t.header, _ = hex.DecodeString(value)
			}
		}
	}
}

const descriptionHead = "v=0\r\no=- 0 0 IN IP4 0.0.0.0\r\ns=-\r\nt=0 0\r\n"

// description returns a faultless one of the track alone, for gortsplib. It names no codec, as the assembler does the unpacking.
func (t *videoTrack) description() []byte {
	profile, keys := "AVP", ""
	if t.secure && t.crypto == "" {
		profile = "SAVP"
		if t.mikey != "" {
			keys = "a=key-mgmt:" + t.mikey + "\r\n"
		}
	}
	return fmt.Appendf(nil, descriptionHead+"m=video 0 RTP/%s %d\r\na=rtpmap:%[2]d video/%d\r\na=control:%s\r\n%s",
		profile, t.payloadType, t.rate, t.control, keys)
}
