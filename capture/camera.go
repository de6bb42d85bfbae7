package capture

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// stallTimeout is how long video may stop before the camera is offline. It leaves 2 of the promised 10 s.
const stallTimeout = 8 * time.Second

// patience holds how long a Camera waits for things.
type patience struct {
	firstVideo time.Duration // from dialling
	firstKey   time.Duration // from dialling
	stall      time.Duration
	retry      time.Duration // after the first failure; it doubles with each
	maxRetry   time.Duration
	password   time.Duration // after the first refusal of a password
	anyPace    bool          // video may come quicker than real time, so its clock is not checked
}

var usualPatience = patience{
	firstVideo: 20 * time.Second, // a relay may have to wake its camera
	firstKey:   90 * time.Second, // "smart" codecs put key frames up to a minute apart
	stall:      stallTimeout,
	retry:      500 * time.Millisecond,
	maxRetry:   8 * time.Second,  // nobody is watched meanwhile, and a try costs little
	password:   30 * time.Second, // quicker tries make cameras lock the user out
}

// Camera is a live source of packets.
type Camera struct {
	feed     feed
	viewer   viewer
	account  accountKey
	patience patience
	pace     pace
	online   atomic.Bool
}

// Handler receives what a Camera reports. Calls never overlap. They must not block.
type Handler struct {
	// Packet gets each frame's packet, and may keep it. The first of each connection is a key frame.
	Packet func(Packet)
	// Offline, if set, gets the cause of each failure and the time until the next try.
	Offline func(err error, retry time.Duration)
	// Waiting, if set, is told once a connection that video comes, but no key frame to start from yet.
	Waiting func()
}

// NewCamera checks a source's form. It does not connect.
func NewCamera(source Source) (*Camera, error) {
	feed, err := source.feed()
	if err != nil {
		return nil, err
	}
	viewer, err := newViewer(source.View)
	if err != nil {
		return nil, err
	}
	c := &Camera{feed: feed, viewer: viewer, patience: usualPatience}
	if r := c.remote(); r != nil {
		c.account = accountKey{strings.ToLower(r.url.Host), r.username, r.password}
	}
	return c, nil
}

// remote returns nil for a file or a webcam.
func (c *Camera) remote() *remote {
	switch feed := c.feed.(type) {
	case *rtspFeed:
		return &feed.remote
	case *httpFeed:
		return &feed.remote
	}
	return nil
}

// String names the camera's source, without any secret.
func (c *Camera) String() string {
	return c.feed.String()
}

// Listens reports whether the source was asked for its sound.
func (c *Camera) Listens() bool {
	feed, ok := c.feed.(*rtspFeed)
	return ok && feed.audio
}

// Online reports whether Run is receiving video. It may be called from any goroutine.
func (c *Camera) Online() bool {
	return c.online.Load()
}

// Run reads the camera until ctx ends, and reconnects in growing steps whenever it fails.
func (c *Camera) Run(ctx context.Context, handler Handler) {
	guard := newGuard(c.account)
	defer guard.close()
	if r := c.remote(); r != nil {
		r.guard = guard
		defer func() { r.guard = nil }()
	}
	var clock clock
	for retry := c.patience.retry; ; retry = min(2*retry, c.patience.maxRetry) {
		var flowing time.Time // since when video has come, even without a key frame
		err := c.connect(ctx, &clock, func(p Packet) {
			c.online.Store(true)
			handler.Packet(p)
		}, func(first Packet) {
			if flowing = first.Received; !first.Key && handler.Waiting != nil {
				handler.Waiting()
			}
		})
		c.online.Store(false)
		if ctx.Err() != nil {
			return
		}
		// Only a camera that fails again at once has not recovered. One that drops often is seen between the drops.
		if !flowing.IsZero() && time.Since(flowing) >= c.patience.retry {
			retry = c.patience.retry
		}
		wait := retry
		if errors.Is(err, ErrPassword) {
			if wait = guard.wait(); wait > 0 {
				err = fmt.Errorf("%w; so that it does not lock the user out, the next try comes after %.0f minutes, or when the camera's settings change or watchd restarts", err, lockoutWait.Minutes())
			}
			wait = max(wait, c.patience.password)
		}
		if handler.Offline != nil {
			handler.Offline(err, wait)
		}
		if !sleep(ctx, wait) {
			return
		}
	}
}

// connect delivers the packets of one connection, from its first key frame, and returns why it ended.
// It shows begin the connection's first frame, whether or not that is a key frame.
func (c *Camera) connect(ctx context.Context, clock *clock, deliver, begin func(Packet)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// Only video counts as a sign of life. A file may hold a frame for as long as it likes.
	_, file := c.feed.(fileFeed)
	silence := time.AfterFunc(c.patience.firstVideo, func() { cancel(errSilent) })
	defer silence.Stop()

	var (
		inspector inspector
		playing   *Format // whose first key frame has come
		flowing   bool
		began     = time.Now()
	)
	_, stamped := c.feed.(*rtspFeed) // by the camera's own clock
	clock.restart()
	c.pace.restart()
	err := c.feed.play(ctx, func(p Packet) {
		p.Received = time.Now()
		if c.viewer.apply(&p); ctx.Err() != nil || !inspector.complete(&p) {
			return
		}
		if !flowing {
			begin(p)
		}
		if stamped && !c.patience.anyPace {
			p.Time = c.pace.correct(p.Time, p.Received, inspector.reorders)
		}
		flowing = true
		if silence.Reset(c.patience.stall); file {
			silence.Stop()
		}
		if p.Key {
			playing = p.Format
		}
		if playing == p.Format {
			p.Time = clock.tick(p.Time, p.Received, inspector.reorders)
			deliver(p)
		} else if playing == nil && p.Received.Sub(began) > c.patience.firstKey {
			cancel(errNoKey)
		}
	})
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errSilent) && playing != nil:
		return fmt.Errorf("%s %w", c, errStopped)
	case errors.Is(cause, errSilent):
		return fmt.Errorf("%s %w", c, errSilent)
	case errors.Is(cause, errNoKey), errors.Is(cause, context.DeadlineExceeded) && flowing && playing == nil:
		return fmt.Errorf("%s sent video but %w in %.0f s; shorten its key frame interval", c, errNoKey, time.Since(began).Seconds())
	case cause != nil:
		return cause
	}
	return err
}

var (
	errSilent  = errors.New("sends no video")
	errStopped = errors.New("stopped sending video")
	errNoKey   = errors.New("no key frame to start from")
)

// sleep waits, and reports whether ctx is still alive.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
