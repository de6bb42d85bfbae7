package recording

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"watchd/capture"
	"watchd/internal/native/av"
	"watchd/internal/recording/fragments"
)

const (
	// maxEncoders is how many exports may encode at once. Each can take a core from the cameras.
	maxEncoders = 2
	// encoderPatience is how long an export waits for its turn, as after a jump on the scrubber.
	encoderPatience = 5 * time.Second
	// SoundRate is that of exports and clips, in Hz. It is enough for speech, and what most cameras send.
	SoundRate = 16000
	// soundLag is how long after its video a sound may have been stored.
	soundLag = 1500 * time.Millisecond
)

// ErrBusy refuses an export that would have to be encoded while too many others are.
var ErrBusy = errors.New("two recordings are being converted already; try again when one has finished")

// Export asks for a range of one camera's footage as one MP4 file.
type Export struct {
	Camera   string
	From, To time.Time
	// Original has H.265 and MJPEG copied like H.264, where they need no turning, though browsers may not play them.
	Original bool
	// Begin is called before anything is written, with the time of the first frame and the file's type. It returns where the file goes.
	Begin func(start time.Time, mime string) io.Writer
}

// Export writes the footage from the key frame before a range, and closes up its gaps. It copies the video if that is
// of one kind which browsers play, and else encodes it. It holds about a second of it at a time.
func (a *Archive) Export(ctx context.Context, asked Export) error {
	v, err := a.open()
	if err != nil {
		return err
	}
	plan, err := v.plan(asked)
	if err != nil {
		return err
	}
	return a.export(ctx, asked, plan, func(e *exporter) error {
		for s, err := range v.segments(asked.Camera, asked.From, asked.To, asWritten) {
			if err == nil && s.id <= plan.last && (s.Kind == plan.kind || !plan.copies) {
				err = e.segment(ctx, v, s)
			}
			if err != nil && !isLost(err) {
				return err
			}
		}
		return nil
	})
}

// export makes a file by a plan, of what fill adds to it.
func (a *Archive) export(ctx context.Context, asked Export, plan plan, fill func(*exporter) error) (err error) {
	e := &exporter{Export: asked}
	if !plan.copies {
		select {
		case a.encoders <- struct{}{}:
			defer func() { <-a.encoders }()
		case <-time.After(encoderPatience):
			return ErrBusy
		case <-ctx.Done():
			return ctx.Err()
		}
		e.recoder = &av.Recoder{}
		defer e.recoder.Close()
	}
	if plan.sound {
		// Encoding it anew gives one unbroken track, whatever the camera sent and however often that stopped.
		if e.sound, err = av.NewSoundConverter(av.AAC, SoundRate); err != nil {
			return err
		}
		defer e.sound.Close()
		e.writer.Sound = e.sound.Format()
	}
	if err := fill(e); err != nil {
		return err
	}
	return e.finish()
}

// plan is how a range will be exported.
type plan struct {
	copies, sound bool
	kind          string
	last          int64 // the id of the last segment
}

func (v *volume) plan(asked Export) (plan, error) {
	p := plan{copies: true}
	for s, err := range v.segments(asked.Camera, asked.From, asked.To, byTime) {
		if err != nil {
			return p, err
		}
		usable := s.Plain || asked.Original && s.Kind != "" && s.Geometry == av.Geometry{}
		p = plan{copies: p.copies && usable && (p.last == 0 || s.Kind == p.kind), sound: p.sound || s.Sound, kind: s.Kind, last: max(p.last, s.id)}
	}
	if p.last == 0 {
		return p, ErrNothing
	}
	return p, nil
}

type exporter struct {
	Export
	writer  fragments.Writer
	recoder *av.Recoder        // nil if the video is copied
	sound   *av.SoundConverter // nil if there is none
	start   time.Time
	length  time.Duration // of the segments so far
}

func (e *exporter) segment(ctx context.Context, v *volume, s segment) error {
	video, file, err := v.read(s, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	zero := time.UnixMilli(s.start)
	from, to := video.GoTo(e.From.Sub(zero)), min(e.To.Sub(zero), video.Length)
	if e.start.IsZero() {
		e.start = zero.Add(from)
	}
	shift := e.length - from
	e.length += to - from
	for ended := false; ctx.Err() == nil; {
		packets, sounds, err := video.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, sound := range sounds {
			if sound.Time < to && e.sound != nil {
				sound.Time += shift
				e.addSounds(e.sound.Place(sound))
			}
		}
		for _, p := range packets {
			if p.Time > to+soundLag {
				return nil
			}
			// The frames after one that is left out may depend on it.
			if ended = ended || p.Time >= to; !ended {
				p.Time += shift
				if err := e.add(p); err != nil {
					return err
				}
			}
		}
	}
	return ctx.Err()
}

func (e *exporter) add(p capture.Packet) error {
	if e.sound != nil {
		e.addSounds(e.sound.Fill(p.Time - soundLag))
	}
	if e.recoder == nil {
		return e.write([]capture.Packet{p}, nil)
	}
	return e.write(e.recoder.Recode(p))
}

func (e *exporter) write(packets []capture.Packet, err error) error {
	if errors.Is(err, av.ErrUndecodable) { // a later key frame may mend it
		err = nil
	}
	for _, p := range packets {
		if e.writer.Out == nil {
			e.writer.Out = e.Begin(e.start.In(e.From.Location()), fragments.MIME(p, e.sound != nil))
		}
		if err := e.writer.Add(p); err != nil {
			return err
		}
	}
	return err
}

func (e *exporter) addSounds(sounds []capture.Sound) {
	for _, sound := range sounds {
		if sound.Time < e.length {
			e.writer.AddSound(sound)
		}
	}
}

func (e *exporter) finish() error {
	if e.recoder != nil {
		if err := e.write(e.recoder.Drain()); err != nil {
			return err
		}
	}
	if e.writer.Out == nil {
		return ErrNothing
	}
	if e.sound != nil {
		e.addSounds(e.sound.Fill(e.length + soundLag)) // pushes out what the encoder holds
	}
	return e.writer.Finish(e.length)
}
