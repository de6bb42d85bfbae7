package recording

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path"
	"time"

	"watchd/capture"
	"watchd/internal/recording/fragments"
)

// syncEvery is the most video that a power cut takes, beyond what a crash would. Each sync wears an SD card.
const syncEvery = 10 * time.Second

// segmentFile is a segment that is being written.
type segmentFile struct {
	segment
	volume       *volume
	zero         time.Duration // its start on the video's clock
	writer       fragments.Writer
	video, boxes *os.File
	lines        bytes.Buffer // for boxes, not yet written
	synced       time.Duration
	playable     bool  // the video has a fragment, and so its proper name
	broken       error // a write to the video failed, so no more may follow
}

func createSegment(v *volume, s segment, zero time.Duration, sound *capture.SoundFormat) (*segmentFile, error) {
	if err := v.begin(&s); err != nil {
		return nil, err
	}
	f := &segmentFile{segment: s, volume: v, zero: zero}
	f.writer = fragments.Writer{Out: f, Sound: sound}
	_ = json.NewEncoder(&f.lines).Encode(s.header) // plain values
	const create = os.O_CREATE | os.O_WRONLY | os.O_TRUNC
	err := v.root.MkdirAll(path.Dir(s.path("")), 0o700)
	if err == nil {
		f.boxes, err = v.root.OpenFile(s.path(boxesSuffix), create, 0o600)
	}
	if err == nil {
		f.video, err = v.root.OpenFile(s.path(unfinishedSuffix), create, 0o600)
	}
	if err == nil {
		err = f.writeLines()
	}
	if err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

// wall returns where a time on the video's clock is placed.
func (f *segmentFile) wall(at time.Duration) time.Time {
	return time.UnixMilli(f.start).Add(at - f.zero)
}

// Write takes each fragment from the writer.
func (f *segmentFile) Write(fragment []byte) (n int, err error) {
	if f.broken == nil {
		n, f.broken = f.video.Write(fragment)
		f.bytes += int64(n)
	}
	if f.broken == nil && !f.playable {
		f.playable, f.broken = true, f.volume.root.Rename(f.path(unfinishedSuffix), f.path(videoSuffix))
	}
	return n, f.broken
}

func (f *segmentFile) see(s Sighting) {
	tracks, err := json.Marshal(s.Labels)
	if err != nil || s.Time < f.zero { // a number that is not finite, or a frame from before the segment
		return
	}
	at := (s.Time - f.zero).Milliseconds()
	_ = json.NewEncoder(&f.lines).Encode(Frame{float64(at) / 1000, s.Size.X, s.Size.Y, tracks}) // plain values
	for _, label := range s.Labels {
		f.note(label.Action, at)
	}
}

func (f *segmentFile) writeLines() error {
	n, err := f.lines.WriteTo(f.boxes)
	f.bytes, f.finish = f.bytes+n, f.start+f.writer.Length().Milliseconds()
	return err
}

// flush writes all that can be, and lets readers see it.
func (f *segmentFile) flush() error {
	err := cmp.Or(f.writer.Flush(), f.writeLines())
	if length := f.writer.Length(); err == nil && length-f.synced >= syncEvery {
		f.synced, err = length, f.video.Sync()
	}
	if err == nil {
		f.volume.grow(f.segment)
	}
	return err
}

// close leaves the segment's row open if anything fails, so that the files decide what it holds.
func (f *segmentFile) close() error {
	defer f.release()
	if err := cmp.Or(f.writer.Finish(0), f.broken, f.writeLines(), f.video.Sync(), f.boxes.Sync()); err != nil || !f.playable {
		return err
	}
	return f.volume.complete(f.segment)
}

func (f *segmentFile) release() {
	_, _ = f.video.Close(), f.boxes.Close() // they have been synced, or have failed already
	f.volume.abandon(f.key)
}
