package recording

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"watchd/capture"
	"watchd/internal/native/av"
	"watchd/internal/recording/fragments"
)

const (
	// longestStall is the longest that a frame is held for. A camera that is silent for as long is offline.
	longestStall = 10 * time.Second
	// mostEarly is how much sooner than its time a packet may come before the wall clock is taken to have been set back.
	mostEarly = 2 * time.Second
	// lingerFor is how long a segment stays open after the next has begun, for the sound and boxes that come after their video.
	lingerFor = 3 * time.Second
	// idleWrites is how many writes in a row may find nothing before the open segment is finished.
	idleWrites = int(longestStall / writeEvery)
)

// cutter cuts one camera's packets into segments, and places them on the wall clock.
type cutter struct {
	archive *Archive
	camera  string

	current, previous *segmentFile // either may be nil
	gap               Cause        // why there is no current one
	source            *capture.Format
	latest            time.Duration // the largest time so far
	lag               time.Duration // the least by which a packet of the current segment came after its place
	idle              int
	sound             *av.SoundConverter // for G.711, which browsers do not play from MP4
}

func (c *cutter) add(p capture.Packet) {
	c.follow()
	if f := c.current; f != nil {
		late := p.Received.Round(0).Sub(f.wall(max(p.Time, c.latest)))
		switch {
		case p.Format != c.source && p.Format.Codec != c.source.Codec:
			c.interrupt(Reformatted)
		case p.Format != c.source, p.Time-c.latest > longestStall, p.Time-f.zero > longestSegment:
			c.interrupt(Offline)
		case !p.Key:
		case late < -mostEarly || late > longestStall:
			c.interrupt(ClockStep)
		case kindOf(p) != f.Kind:
			c.interrupt(Reformatted)
		}
		c.lag = min(c.lag, late)
	}
	switch f := c.current; {
	case f == nil && !p.Key:
		return
	case f == nil:
		c.begin(p, p.Received)
	case p.Key && p.Time-f.zero >= segmentLength:
		// Moving by the lag keeps up with the camera's clock as it drifts, and takes in none of the network's jitter.
		c.retire()
		c.current, c.previous = nil, f
		c.check(f.writer.Finish(p.Time - f.zero))
		c.begin(p, f.wall(p.Time).Add(c.lag))
	}
	if c.current != nil {
		c.write(p)
	}
}

// kindOf names what a key frame says of the video that follows.
func kindOf(key capture.Packet) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, fragments.VideoCodec(key), key.Format.Geometry())))
}

func (c *cutter) begin(first capture.Packet, at time.Time) {
	v := c.archive.volume.Load()
	if v == nil || v.full.Load() {
		c.interrupt(DiskFault)
		return
	}
	if fragments.VideoCodec(first) == nil { // a damaged key frame
		c.interrupt(Offline)
		return
	}
	sound := first.SoundFormat
	if sound != nil && fragments.SoundCodec(sound) == nil {
		if c.sound == nil {
			var err error
			if c.sound, err = av.NewSoundConverter(av.AAC, capture.SpeakerRate); err != nil {
				c.archive.fail(err)
			}
		}
		if sound = nil; c.sound != nil {
			sound = c.sound.Format()
		}
	}
	about := header{Gap: c.gap, Kind: kindOf(first), Plain: fragments.Plain(first), Sound: sound != nil, Geometry: first.Format.Geometry()}
	f, err := createSegment(v, segment{key: key{c.camera, at.UnixMilli()}, header: about, open: true}, first.Time, sound)
	if c.check(err) {
		c.current, c.gap, c.source, c.latest, c.lag = f, "", first.Format, first.Time, longestStall
	}
}

func (c *cutter) write(p capture.Packet) {
	for heard := range p.Heard() {
		sounds := []capture.Sound{heard}
		if c.sound != nil {
			sounds = c.sound.Convert(heard)
		}
		for _, sound := range sounds {
			if f := c.fileAt(sound.Time); f != nil && f.Sound {
				sound.Time -= f.zero
				f.writer.AddSound(sound)
			}
		}
	}
	if c.latest = max(c.latest, p.Time); c.latest-c.current.zero > lingerFor {
		c.retire()
	}
	p.Time -= c.current.zero
	c.check(c.current.writer.Add(p))
}

func (c *cutter) see(s Sighting) {
	if f := c.fileAt(s.Time); f != nil {
		f.see(s)
	}
}

// fileAt returns the segment that a time on the video's clock falls in, or nil.
func (c *cutter) fileAt(at time.Duration) *segmentFile {
	if c.current != nil && at >= c.current.zero {
		return c.current
	}
	return c.previous
}

// flush ends a batch.
func (c *cutter) flush(empty bool) {
	if c.idle++; !empty {
		c.idle = 0
	}
	if c.follow(); c.idle > idleWrites && c.current != nil {
		c.interrupt(Offline)
	}
	if c.previous != nil {
		c.check(c.previous.flush())
	}
	if c.current != nil {
		c.check(c.current.flush())
	}
}

// follow ends a segment whose disk is gone or full.
func (c *cutter) follow() {
	if f := c.current; f != nil && (f.volume != c.archive.volume.Load() || f.volume.full.Load()) {
		c.interrupt(DiskFault)
	}
}

// check reports whether a write worked. If not, it tells the user, and the next key frame starts afresh.
func (c *cutter) check(err error) bool {
	if err != nil {
		c.interrupt(DiskFault)
		c.report(err)
	}
	return err == nil
}

func (c *cutter) report(err error) {
	// The file's own name is left out, so that the fault reads the same each time.
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	c.archive.fail(fmt.Errorf("a write failed, so recordings have gaps: %w", err))
	c.archive.nudge()
}

// retire closes the previous segment.
func (c *cutter) retire() {
	if f := c.previous; f != nil {
		c.previous = nil
		if err := f.close(); err != nil && f.volume == c.archive.volume.Load() {
			c.report(err)
		}
	}
}

// interrupt closes the segments. The first cause of a gap is the one that it keeps.
func (c *cutter) interrupt(cause Cause) {
	c.retire()
	c.gap, c.current, c.previous = cmp.Or(c.gap, cause), nil, c.current
	c.retire()
	c.sound.Close()
	c.sound = nil
}
