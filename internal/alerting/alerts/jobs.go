package alerts

import (
	"context"
	"time"

	"watchd/internal/alerting/notify"
)

// jobs are the goroutines that depend on settings: by name, the way to stop each and wait for it.
type jobs map[string]func()

func (j jobs) start(ctx context.Context, name string, work func(context.Context)) {
	if j[name] != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	j[name] = func() {
		cancel()
		<-done
	}
}

// stop must not be called with the hub locked.
func (j jobs) stop(name string) {
	if stop := j[name]; stop != nil {
		stop()
		delete(j, name)
	}
}

// startJobs starts those that are not running.
func (h *Hub) startJobs(ctx context.Context, running jobs, well func() bool) {
	s := h.setup.Load()
	for _, r := range s.Receivers {
		running.start(ctx, "receiver "+r.Name, s.queues[r.Name].Run)
	}
	if beat := s.Heartbeat; beat.URL != "" {
		running.start(ctx, "heartbeat", func(ctx context.Context) {
			notify.Heartbeat(ctx, beat.URL, beat.Every.Or(time.Minute), func() bool { return well() && h.Responsive(ctx) && h.keepsWatch() }, h.reporter("heartbeat"))
		})
	}
	running.start(ctx, "chores", func(ctx context.Context) { h.doChores(ctx, s.Events) })
}
