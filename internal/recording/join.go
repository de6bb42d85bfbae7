package recording

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/pmp4"

	"watchd/capture"
	"watchd/internal/native/av"
)

// Clip is an event's file of H.264, with any sound as AAC at SoundRate, and the time of its first frame.
type Clip struct {
	Path  string
	Start time.Time
}

// joinedClip is a clip, and how much of it is used.
type joinedClip struct {
	Clip
	length time.Duration
	kind   string
	sound  bool
}

// Join exports whole clips as one file, like recorded footage. What they share is shown once, and any that cannot be read is left out.
func (a *Archive) Join(ctx context.Context, asked Export, clips []Clip) error {
	var parts []joinedClip
	p := plan{copies: true}
	for _, clip := range slices.SortedFunc(slices.Values(clips), func(a, b Clip) int { return a.Start.Compare(b.Start) }) {
		part, err := inspect(clip)
		if err != nil {
			continue
		}
		if len(parts) > 0 {
			last := &parts[len(parts)-1]
			apart := part.Start.Sub(last.Start)
			if apart+part.length <= last.length {
				continue
			}
			// The earlier clip gives way, since the later one can begin only at its key frame.
			last.length, p.copies = min(last.length, apart), p.copies && part.kind == last.kind
		}
		parts, p.sound = append(parts, part), p.sound || part.sound
	}
	return a.export(ctx, asked, p, func(e *exporter) error {
		for _, part := range parts {
			if err := e.clip(ctx, part); err != nil {
				return err
			}
		}
		return nil
	})
}

func inspect(clip Clip) (joinedClip, error) {
	video, err := av.OpenFile(clip.Path)
	if err != nil {
		return joinedClip{}, err
	}
	defer video.Close()
	first, err := video.Read()
	if err != nil {
		return joinedClip{}, err
	}
	return joinedClip{clip, video.Duration, kindOf(first), len(soundsOf(clip.Path, &capture.SoundFormat{Rate: SoundRate})) > 0}, nil
}

// soundsOf returns as much of a clip's sound as can be read.
func soundsOf(path string, format *capture.SoundFormat) (sounds []capture.Sound) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var clip pmp4.Presentation
	if clip.Unmarshal(file) != nil || len(clip.Tracks) < 2 {
		return nil
	}
	var at int64
	for _, sample := range clip.Tracks[1].Samples {
		data, err := sample.GetPayload()
		if err != nil {
			break
		}
		sounds = append(sounds, capture.Sound{Format: format, Data: data, Time: format.Length(at), Duration: format.Length(int64(sample.Duration))})
		at += int64(sample.Duration)
	}
	return sounds
}

func (e *exporter) clip(ctx context.Context, part joinedClip) error {
	video, err := av.OpenFile(part.Path)
	if err != nil {
		return err
	}
	defer video.Close()
	var sounds []capture.Sound
	if part.sound {
		sounds = soundsOf(part.Path, e.sound.Format())
	}
	if e.start.IsZero() {
		e.start = part.Start
	}
	shift := e.length
	e.length += part.length
	for ctx.Err() == nil {
		p, err := video.Read()
		if errors.Is(err, io.EOF) || err == nil && p.Time >= part.length {
			return nil
		} else if err != nil {
			return err
		}
		for ; len(sounds) > 0 && sounds[0].Time < min(p.Time+soundLag, part.length); sounds = sounds[1:] {
			sounds[0].Time += shift
			e.addSounds(e.sound.Place(sounds[0]))
		}
		p.Data, p.Time = bytes.Clone(p.Data), p.Time+shift
		if err := e.add(p); err != nil {
			return err
		}
	}
	return ctx.Err()
}
