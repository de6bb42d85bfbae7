package watch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"sync"
	"time"

	"watchd/capture"
	"watchd/detect"
	"watchd/recognize"
)

// Options say how to watch. The zero value gives the daemon's defaults.
type Options struct {
	Detect detect.Options
	// Model names the actions. Nil means the built-in one.
	Model *recognize.Model
	// Masks are hidden from analysis, and to lie in a Rest zone is to rest. Both are in fractions of the picture.
	Masks, Rest []detect.Polygon
}

func (o *Options) open() (*Pipeline, error) {
	builtIn, err := recognize.Default()
	if err != nil {
		return nil, err
	}
	finder, err := Detector(o.Detect)
	if err != nil {
		return nil, err
	}
	p := New(finder, cmp.Or(o.Model, builtIn))
	p.SetMasks(o.Masks)
	p.SetPlaces(o.Rest, nil)
	return p, nil
}

var errStopped = errors.New("the loop was left")

// Video analyses a file as fast as it can. Each result is valid until the next. An error comes last,
// without a result. It is capture.ErrCutOff for a file that ends too soon.
func Video(ctx context.Context, path string, options Options) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		if err := options.play(ctx, path, yield); err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

func (o *Options) play(ctx context.Context, path string, yield func(*Result, error) bool) error {
	video, err := capture.Open(path)
	if err != nil {
		return err
	}
	defer video.Close()
	p, err := o.open()
	if err != nil {
		return err
	}
	defer p.Close()
	return p.Play(ctx, video, func(_ *capture.Frame, r *Result) error {
		if r != nil && !yield(r, nil) {
			return errStopped
		}
		return nil
	})
}

// Play analyses a video to its end, and calls each with every frame. The result is nil for the frames between those analysed.
func (p *Pipeline) Play(ctx context.Context, video *capture.Video, each func(*capture.Frame, *Result) error) error {
	for ctx.Err() == nil {
		frame, err := video.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = each(frame, p.Step(frame))
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// Camera analyses a live source until ctx ends. Each result is valid until the next. A loop that falls
// five seconds behind misses frames. Each failure comes as an error without a result: if the loop
// goes on, the camera reconnects. Only a fault in the source's form or in the options ends it.
func Camera(ctx context.Context, source capture.Source, options Options) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		camera, err := capture.NewCamera(source)
		var p *Pipeline
		if err == nil {
			p, err = options.open()
		}
		if err != nil {
			yield(nil, err)
			return
		}
		defer p.Close()
		p.follow(ctx, camera, yield)
	}
}

func (p *Pipeline) follow(ctx context.Context, camera *capture.Camera, yield func(*Result, error) bool) {
	var receiving sync.WaitGroup
	defer receiving.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	queue, failures := capture.NewQueue(), make(chan error, 1)
	receiving.Go(func() {
		camera.Run(ctx, capture.Handler{
			Packet: func(packet capture.Packet) { queue.Put(packet) },
			Offline: func(err error, _ time.Duration) {
				if len(failures) == 0 {
					failures <- err
				}
			},
		})
	})
	decoder := capture.Decoder{Wanted: p.Due}
	defer decoder.Close()
	for more := true; more; {
		select {
		case <-ctx.Done():
			return
		case err := <-failures:
			more = yield(nil, err)
		case packet := <-queue.Packets:
			more = p.decode(&decoder, packet, yield)
		}
	}
}

func (p *Pipeline) decode(decoder *capture.Decoder, packet capture.Packet, yield func(*Result, error) bool) (more bool) {
	err := decoder.Send(packet)
	for err == nil {
		var frame *capture.Frame
		if frame, err = decoder.Receive(); frame == nil {
			break
		}
		if r := p.Step(frame); r != nil && !yield(r, nil) {
			return false
		}
	}
	return err == nil || yield(nil, err)
}
