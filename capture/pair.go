package capture

import (
	"context"
	"strings"
	"sync"
	"time"
)

// Pair is a camera that sends one view twice: a main stream to show, and a substream to analyse.
// It puts both on one clock. While either stream fails, the other stands in for it.
type Pair struct {
	main, sub *Camera
}

// PairHandler receives what a Pair reports. Calls never overlap. They must not block.
// Each run of packets from one stream begins with a key frame, and is later than the run before.
type PairHandler struct {
	// Handler gets the packets to analyse. Its other calls come only while neither stream has video.
	Handler
	// Shown gets the packets to show.
	Shown func(Packet)
	// Limping is told why one stream fails while the other works, at each failure. It gets two
	// nil errors when that ends, because both work or neither does.
	Limping func(main, sub error)
}

// NewPair joins two cameras, which it alone runs from now on.
func NewPair(main, sub *Camera) *Pair {
	// A camera counts refused passwords over all its ports.
	if m, s := main.remote(), sub.remote(); m != nil && s != nil && strings.EqualFold(m.url.Hostname(), s.url.Hostname()) {
		sub.account.host = main.account.host
	}
	return &Pair{main: main, sub: sub}
}

// Online reports whether Run is receiving either stream. It may be called from any goroutine.
func (p *Pair) Online() bool {
	return p.sub.Online() || p.main.Online()
}

// Run reads both streams until ctx ends. Every field of handler must be set.
func (p *Pair) Run(ctx context.Context, handler PairHandler) {
	r := &pairRun{handler: handler, splicer: newSplicer(time.Now(), handler.Packet, handler.Shown)}
	var running sync.WaitGroup
	running.Go(func() { p.main.Run(ctx, r.handlerOf(&r.main)) })
	p.sub.Run(ctx, r.handlerOf(&r.sub))
	running.Wait()
}

// pairRun takes what both streams report, one call at a time.
type pairRun struct {
	*splicer
	mutex   sync.Mutex
	handler PairHandler
	limping bool
}

func (r *pairRun) handlerOf(own *strand) Handler {
	other := r.other(own)
	return Handler{
		Packet: func(p Packet) {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			first := !own.connected()
			step := own.observe(p)
			if first { // before the packet, which may bring the camera online
				r.report()
			}
			r.add(own, p, step)
		},
		Waiting: func() {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			if !other.connected() {
				r.handler.Waiting()
			}
		},
		Offline: func(err error, retry time.Duration) {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			wasLast := own.connected()
			r.end(own, err)
			r.report()
			// The substream speaks for both, so that two wordings of one fault do not take turns.
			if !other.connected() && (own == &r.sub || wasLast) {
				r.handler.Offline(err, retry)
			}
		},
	}
}

func (r *pairRun) report() {
	limping := r.main.fault != nil && r.sub.connected() || r.sub.fault != nil && r.main.connected()
	if limping {
		r.handler.Limping(r.main.fault, r.sub.fault)
	} else if r.limping {
		r.handler.Limping(nil, nil)
	}
	r.limping = limping
}
