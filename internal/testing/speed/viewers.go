package main

import (
	"fmt"
	"time"

	"watchd/internal/testing/testpeer"
)

// addedViewers is how many more viewers one daemon has than another on the same camera.
const addedViewers = 10

func measureViewers(b *bench) error {
	clip, err := b.clip("room-720p.mp4")
	if err != nil {
		return err
	}
	f, err := b.median(func(b *bench) (figures, error) {
		url, err := b.serve(clip)
		if err != nil {
			return nil, err
		}
		one, err := b.watched("one", url, 1)
		if err != nil {
			return nil, err
		}
		many, err := b.watched("many", url, 1+addedViewers)
		if err != nil {
			return nil, err
		}
		return b.watch(map[string]*process{"one": one.process, "many": many.process}, func() error {
			var w work
			if err := w.look(many); err != nil || w.viewers == 1+addedViewers {
				return err
			}
			return fmt.Errorf("only %g viewers are left", w.viewers)
		})
	})
	if err == nil {
		b.atMost("each added WebRTC viewer, % of a core", (f["many"]-f["one"])/addedViewers, 0.5)
	}
	return err
}

// watched starts a daemon with viewers like the page's.
func (b *bench) watched(name, source string, viewers int) (*daemon, error) {
	d, err := b.startDaemon(name, "--source", source)
	for ; err == nil && viewers > 0; viewers-- {
		err = b.view(d, "webrtc")
	}
	return d, err
}

// view returns once a new viewer has video. The viewer stays.
func (b *bench) view(d *daemon, endpoint string) error {
	if err := b.await(func() error { return new(work).look(d) }); err != nil {
		return err
	}
	return testpeer.View(b.ctx, patience, func(offer string) ([]byte, error) { return d.ask("/api/cameras/camera/"+endpoint, offer) })
}

func measureStart(b *bench) error {
	clip, err := b.clip("room-720p.mp4")
	if err != nil {
		return err
	}
	f, err := b.median(func(b *bench) (figures, error) {
		began := time.Now()
		d, err := b.startDaemon("state", "--source", clip)
		if err != nil {
			return nil, err
		}
		err = b.view(d, "whep")
		return figures{"start": time.Since(began).Seconds()}, err
	})
	if err == nil {
		b.atMost("start to first annotated frame, s", f["start"], 1)
	}
	return err
}
