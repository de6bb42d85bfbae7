package fragments

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4/seekablebuffer"

	"watchd/capture"
	"watchd/internal/native/av"
)

const (
	// fragmentLength is the most video that waits in a Writer, beyond the frames that are still being reordered.
	fragmentLength = time.Second
	// usualStep is how long the only frame of a file lasts.
	usualStep = 40 * time.Millisecond
)

// Writer makes one file. Times count from the file's start, and its first packet is a key frame.
// Each fragment reaches Out in one write, and the first brings the header with it.
type Writer struct {
	Out io.Writer
	// Sound, if set, is the format of the sounds. SoundCodec must know it.
	Sound *capture.SoundFormat

	header   *fmp4.Init // nil once written
	started  bool
	count    uint32
	packets  []capture.Packet
	sounds   []capture.Sound
	latest   time.Duration // the largest time so far
	step     time.Duration // by which that last grew
	reorders bool
	end      int64 // of the video written, in ticks
	soundEnd int64 // of the sound written, in samples
}

// Add takes the next packet. Its own sounds are ignored.
func (w *Writer) Add(p capture.Packet) error {
	if !w.started {
		codec := VideoCodec(p)
		if codec == nil {
			return errors.New("the video does not start with a key frame that gives its size")
		}
		w.started, w.step, w.header = true, usualStep, &fmp4.Init{Tracks: []*fmp4.InitTrack{{ID: videoTrack, TimeScale: TimeScale, Codec: codec}}}
		if w.Sound != nil {
			w.header.Tracks = append(w.header.Tracks, &fmp4.InitTrack{ID: soundTrack, TimeScale: uint32(w.Sound.Rate), Codec: SoundCodec(w.Sound)})
		}
	}
	if w.reorders = w.reorders || p.Time < w.latest; p.Time > w.latest {
		w.step, w.latest = p.Time-w.latest, p.Time
	}
	w.packets = append(w.packets, p)
	switch last := len(w.packets) - 1; {
	case p.Key && !p.Format.Intra() && last > 0: // a reader seeks to the start of a fragment
		return w.write(last, p.Time)
	case p.Time-w.packets[0].Time > fragmentLength:
		return w.Flush()
	}
	return nil
}

// AddSound takes the next sound.
func (w *Writer) AddSound(s capture.Sound) { w.sounds = append(w.sounds, s) }

// Flush writes the packets whose lengths are known. That takes the next frame, and with B-frames the next group of them.
func (w *Writer) Flush() error {
	var cut, before int
	for i, latest := 1, 0; i < len(w.packets); i++ {
		if w.packets[i].Time > w.packets[latest].Time {
			before, cut, latest = cut, i, i
		}
	}
	if w.reorders {
		cut = before
	}
	if cut == 0 {
		return nil
	}
	return w.write(cut, slices.MinFunc(w.packets[cut:], func(a, b capture.Packet) int { return int(a.Time - b.Time) }).Time)
}

// Finish writes all that waits. The video ends at the time given, or else a frame after its last. Only sound may follow.
func (w *Writer) Finish(end time.Duration) error {
	if !w.started {
		return nil
	}
	if end <= w.latest {
		end = w.latest + min(w.step, fragmentLength)
	}
	return w.write(len(w.packets), end)
}

// Length returns how much video has been written.
func (w *Writer) Length() time.Duration { return timeOf(w.end) }

// write makes a fragment of the first packets, which last until a time, and of the sounds.
func (w *Writer) write(count int, end time.Duration) error {
	part := fmp4.Part{SequenceNumber: w.count + 1}
	if count > 0 {
		part.Tracks = append(part.Tracks, w.video(w.packets[:count], Ticks(end)))
		w.packets = slices.Delete(w.packets, 0, count)
	}
	if track := w.sound(); len(track.Samples) > 0 {
		part.Tracks = append(part.Tracks, track)
	}
	if len(part.Tracks) == 0 {
		return nil
	}
	var out seekablebuffer.Buffer
	if w.header != nil {
		if err := w.header.Marshal(&out); err != nil {
			return err
		}
	}
	if err := part.Marshal(&out); err != nil {
		return err
	}
	w.header, w.count = nil, w.count+1
	_, err := w.Out.Write(out.Bytes())
	return err
}

// video decodes the packets at their times of showing, put in order.
func (w *Writer) video(packets []capture.Packet, end int64) *fmp4.PartTrack {
	decoded := make([]int64, len(packets), len(packets)+1)
	for i, p := range packets {
		decoded[i] = Ticks(p.Time)
	}
	slices.Sort(decoded)
	decoded = append(decoded, end)
	track := &fmp4.PartTrack{ID: videoTrack, BaseTime: uint64(w.end)}
	for i, p := range packets {
		length := max(decoded[i+1]-w.end, 1)
		track.Samples = append(track.Samples, &fmp4.Sample{Payload: Payload(p), IsNonSyncSample: !p.Key, Duration: uint32(length), PTSOffset: int32(Ticks(p.Time) - w.end)})
		w.end += length
	}
	return track
}

// sound lays the sounds end to end, except across a gap. It leaves out those that come too late.
func (w *Writer) sound() *fmp4.PartTrack {
	track := &fmp4.PartTrack{ID: soundTrack}
	for ; len(w.sounds) > 0; w.sounds = w.sounds[1:] {
		s := w.sounds[0]
		at, slack := w.Sound.Samples(s.Time), w.Sound.Samples(av.SoundSlack)
		switch {
		case at < 0 || at < w.soundEnd-slack:
			continue
		case at > w.soundEnd+slack && len(track.Samples) > 0:
			// A fragment has no other way to hold a gap than to stretch the frame before it.
			track.Samples[len(track.Samples)-1].Duration += uint32(at - w.soundEnd)
			w.soundEnd = at
		case at > w.soundEnd+slack, w.soundEnd == 0:
			w.soundEnd = at
		}
		if len(track.Samples) == 0 {
			track.BaseTime = uint64(w.soundEnd)
		}
		length := w.Sound.Samples(s.Duration)
		track.Samples, w.soundEnd = append(track.Samples, &fmp4.Sample{Payload: s.Data, Duration: uint32(length)}), w.soundEnd+length
	}
	return track
}
