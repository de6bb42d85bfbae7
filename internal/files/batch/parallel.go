package batch

import (
	"context"
	"runtime"
	"sync"
)

// InOrder runs jobs 0 to n−1 on all cores, and hands what they emit to use as if they had
// run one after another. A job waits once it is backlog values ahead. The first error in
// that order stops everything: it ends the jobs' context, and emit no longer waits.
func InOrder[V any](ctx context.Context, n, backlog int, job func(ctx context.Context, i int, emit func(V)) error, use func(i int, value V) error) error {
	type run struct {
		values chan V
		err    error // set before values is closed
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// Finished jobs wait their turn without a core, so that one long job does not idle the rest.
	cores, started := make(chan struct{}, runtime.GOMAXPROCS(0)), make(chan *run, 4*runtime.GOMAXPROCS(0))
	running.Go(func() {
		defer close(started)
		for i := range n {
			r := &run{values: make(chan V, backlog)}
			if !send(ctx, cores, struct{}{}) || !send(ctx, started, r) {
				return
			}
			running.Go(func() {
				r.err = job(ctx, i, func(value V) { send(ctx, r.values, value) })
				close(r.values)
				<-cores
			})
		}
	})
	i := 0
	for r := range started {
		for value := range r.values {
			if err := use(i, value); err != nil {
				return err
			}
		}
		if r.err != nil {
			return r.err
		}
		i++
	}
	return context.Cause(ctx)
}

func send[V any](ctx context.Context, to chan<- V, value V) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}
