package recording

import (
	"bufio"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"watchd/internal/native/av"
	"watchd/internal/recording/fragments"
)

const (
	// A segment ends at the first key frame after segmentLength, and at longestSegment without one.
	segmentLength, longestSegment = time.Minute, 5 * time.Minute
	// The two files of a segment. The second has its header, and then a line for each frame with someone in it.
	videoSuffix, boxesSuffix = ".mp4", ".jsonl"
	// unfinishedSuffix marks a video until it would play.
	unfinishedSuffix = ".part"
	// nameLayout is in UTC, which has no hour that comes twice.
	nameLayout = "2006-01-02/150405.000Z"
	// markGap is the longest break within one mark, in milliseconds. A track or an action may flicker for that long.
	markGap = 3000
)

// Cause is why a segment does not follow on from the one before.
type Cause string

// The causes of gaps.
const (
	Stopped     Cause = "stopped" // watchd or the camera's recording was not running
	Offline     Cause = "offline"
	Reformatted Cause = "format"
	ClockStep   Cause = "clock"
	DiskFault   Cause = "disk"
	Paused      Cause = "paused"
	Nobody      Cause = "nobody"
	Deleted     Cause = "deleted"
)

// key names a segment by its camera's ID and its start, in Unix milliseconds.
type key struct {
	camera string
	start  int64
}

func (k key) path(suffix string) string {
	return path.Join(k.camera, time.UnixMilli(k.start).UTC().Format(nameLayout)+suffix)
}

func keyOf(video string) (k key, ours bool) {
	camera, name, _ := strings.Cut(strings.TrimSuffix(video, videoSuffix), "/")
	start, err := time.Parse(nameLayout, name)
	k = key{camera, start.UnixMilli()}
	return k, err == nil && k.path(videoSuffix) == video
}

type segment struct {
	key
	header
	id, finish, bytes int64
	open              bool
	marks             []mark
}

// header is what a segment's video does not say of itself.
type header struct {
	Gap Cause `json:"gap,omitempty"`
	// Kind is the same for segments whose packets can follow each other in one file.
	Kind string `json:"kind"`
	// Plain says that browsers play the packets as they are.
	Plain    bool        `json:"plain,omitempty"`
	Sound    bool        `json:"sound,omitempty"`
	Geometry av.Geometry `json:"geometry,omitzero"`
}

// mark is a stretch of one action, in milliseconds from its segment's start.
type mark struct {
	Action string `json:"a"`
	From   int64  `json:"f"`
	To     int64  `json:"t"`
}

// note adds an action that is seen at a time to the marks.
func (s *segment) note(action string, at int64) {
	for i := len(s.marks) - 1; i >= 0; i-- {
		if m := &s.marks[i]; m.Action == action && at-m.To <= markGap {
			m.To = max(m.To, at)
			return
		}
	}
	s.marks = append(s.marks, mark{action, at, at})
}

// Frame is who was in one analysed frame. T is in seconds from the start of its segment, or of the range that was asked for.
type Frame struct {
	T      float64         `json:"t"`
	Width  int             `json:"width"`
	Height int             `json:"height"`
	Tracks json.RawMessage `json:"tracks"`
}

// readBoxes goes through a segment's second file as far as it is whole, and returns its header and size.
func (v *volume) readBoxes(k key, each func(Frame)) (h header, size int64) {
	file, err := v.root.Open(k.path(boxesSuffix))
	if err != nil {
		return h, 0
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for first := true; lines.Scan(); first = false {
		var frame Frame
		if size += int64(len(lines.Bytes()) + 1); first {
			_ = json.Unmarshal(lines.Bytes(), &h) // without a header, the video is encoded anew for whoever asks
		} else if json.Unmarshal(lines.Bytes(), &frame) == nil {
			each(frame)
		}
	}
	return h, size
}

// read opens a segment's video. The caller closes the file, unless there is an error.
func (v *volume) read(s segment, flag int) (*fragments.Reader, *os.File, error) {
	file, err := v.root.OpenFile(s.path(videoSuffix), flag, 0)
	if err != nil {
		return nil, nil, err
	}
	var reader *fragments.Reader
	info, err := file.Stat()
	if err == nil {
		reader, err = fragments.NewReader(file, info.Size(), s.Geometry)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return reader, file, nil
}

// isLost tells a segment that is gone or empty from a disk that fails.
func isLost(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fragments.ErrEmpty)
}

// settle closes some of the segments that a crash, a failed write or a new index left open, and reports whether more may remain.
func (v *volume) settle() (more bool, err error) {
	const batch = 32
	open, err := v.query("open ORDER BY id DESC")
	growing, done := v.growingNow(), 0
	for _, s := range open {
		if _, written := growing[s.key]; written {
			continue
		}
		if done++; done > batch {
			return true, err
		}
		err = errors.Join(err, v.recover(s))
	}
	return false, err
}

// recover cuts off a fragment that is not whole, and completes the segment's row from its files.
func (v *volume) recover(s segment) error {
	video, file, err := v.read(s, os.O_RDWR)
	if isLost(err) {
		return v.remove([]segment{s})
	} else if err != nil {
		return err
	}
	if err := errors.Join(file.Truncate(video.Whole), file.Close()); err != nil {
		return err
	}
	header, size := v.readBoxes(s.key, func(frame Frame) {
		var tracks []struct{ Action string }
		_ = json.Unmarshal(frame.Tracks, &tracks) // what cannot be read leaves no mark
		for _, track := range tracks {
			s.note(track.Action, int64(frame.T*1000+0.5))
		}
	})
	s.header, s.bytes, s.finish = header, size+video.Whole, s.start+video.Length.Milliseconds()
	return v.complete(s)
}
