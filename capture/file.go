package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"
)

// fileFeed is the path of a video that plays in real time and loops. A cut-off one plays what it has.
type fileFeed string

// IsFile reports whether the URL is the plain path of a recording, and no address or webcam.
func (s Source) IsFile() bool {
	feed, _ := Source{URL: s.URL}.feed() // a source that is refused is no file
	return feed == fileFeed(strings.TrimSpace(s.URL))
}

func (f fileFeed) String() string { return string(f) }

func (f fileFeed) play(ctx context.Context, emit func(Packet)) error {
	p := player{emit: emit, due: time.Now(), step: usualStep}
	for {
		input, err := openFile(string(f))
		if err == nil {
			err = p.playOnce(ctx, input)
			input.Close()
		}
		if errors.Is(err, errNoFrames) {
			err = whyNoFrames(string(f), err)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f, err)
		}
	}
}

// player holds what carries over from one round of a file to the next.
type player struct {
	emit   func(Packet)
	format *Format
	due    time.Time     // when the last packet was to be sent
	step   time.Duration // the usual wait between packets
	latest time.Duration // the latest time sent
}

func (p *player) playOnce(ctx context.Context, input *recording) error {
	// With a new format the decoder would start afresh, and lose the frames that it holds back.
	if !reflect.DeepEqual(p.format, input.format) {
		p.format = input.format
		p.emit(Packet{Format: p.format, Data: parameterSets(p.format)})
	}
	if input.rate > 0 {
		p.step = time.Duration(float64(time.Second) / input.rate)
	}
	var offset, lastDue time.Duration
	for count := 0; ; count++ {
		packet, err := input.Read()
		if errors.Is(err, io.EOF) || errors.Is(err, ErrCutOff) {
			if count == 0 {
				return errNoFrames
			}
			return nil
		} else if err != nil {
			return err
		}
		wait := input.Due() - lastDue
		if count == 0 {
			offset, wait = p.latest+p.step-packet.Time, p.step
		} else if wait <= 0 || wait > stallTimeout && input.Jumps() {
			wait = p.step
		}
		lastDue = input.Due()
		if !p.wait(ctx, wait) {
			return ctx.Err()
		}
		packet.Format, packet.Time = p.format, packet.Time+offset
		p.latest = max(p.latest, packet.Time)
		p.emit(packet)
	}
}

// wait keeps the pace, and reports whether to go on. It does not race to make up for a long delay.
func (p *player) wait(ctx context.Context, step time.Duration) bool {
	if p.due = p.due.Add(step); time.Since(p.due) > time.Second {
		p.due = time.Now()
	}
	return sleep(ctx, time.Until(p.due))
}

func parameterSets(format *Format) []byte {
	if format.Codec == H264 || format.Codec == H265 {
		return format.Header()
	}
	return nil
}
