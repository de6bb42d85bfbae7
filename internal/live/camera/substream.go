package camera

import (
	"context"
	"sync"

	"watchd/capture"
)

// pairOutlet shows another stream than the one analysed. Labels need no change: both streams are on
// one clock, and whoever draws them stretches them to the picture.
type pairOutlet struct{ plainOutlet }

func (pairOutlet) packet(capture.Packet) {}
func (pairOutlet) frame(*capture.Frame)  {}
func (pairOutlet) needsFrames() bool     { return false }

// runPair gives handler the packets to analyse, and shows the others.
func (c *Camera) runPair(ctx context.Context, pair *capture.Pair, handler capture.Handler) {
	shown := &shownDecoder{Camera: c, wake: make(chan struct{}, 1)}
	var decoding sync.WaitGroup
	defer decoding.Wait()
	decoding.Go(func() { shown.run(ctx) })
	pair.Run(ctx, capture.PairHandler{
		Handler: handler,
		Shown: func(p capture.Packet) {
			plainOutlet{c}.packet(p)
			shown.add(p)
		},
		Limping: func(main, sub error) {
			if main == nil && sub == nil && pair.Online() {
				c.log.Info("both streams work again")
			}
			c.setLimping(main, sub)
		},
	})
}

// setLimping reports the stream that fails while the other works, if there is one.
func (c *Camera) setLimping(main, sub error) {
	var mainError, substreamError string
	switch {
	case main != nil:
		mainError = c.mask(main.Error())
		c.log.Warn("the main stream fails, so the substream is shown: " + mainError)
	case sub != nil:
		substreamError = c.mask(sub.Error())
		c.log.Warn("the substream fails, so the main stream is analysed, which costs more CPU: " + substreamError)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mainError, c.substreamError = mainError, substreamError
}
