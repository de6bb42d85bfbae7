package learning

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"go.uber.org/zap"

	"watchd/capture"
	"watchd/detect"
	"watchd/flow"
	"watchd/recognize"
	"watchd/watch"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkFourHoursOfAPerson is all that learning costs a camera that has run for some time,
// from copying windows to saving an adapted default model, for each analysed frame.
func BenchmarkFourHoursOfAPerson(b *testing.B) {
	base, err := recognize.Default()
	if err != nil {
		b.Fatal(err)
	}
	l := New(b.TempDir(), zap.NewNop())
	l.Configure([]Settings{{Name: "hall", Base: base, Adapt: true, Use: func(*recognize.Model) {}}})
	c := l.list()[0]
	references, frame := base.References(), 0
	result := watch.Result{Frame: &capture.Frame{}, People: make([]watch.Person, 1)}
	observe := func(hours int) {
		for range time.Duration(hours) * time.Hour / flow.Step {
			frame++
			w := references[frame/50*7%len(references)].Window
			w = flow.Window(slices.Concat(w[frame%flow.T:], w[:frame%flow.T]))
			result.Time = time.Duration(frame) * flow.Step
			result.Received = l.epoch.Add(result.Time)
			result.People[0] = watch.Person{Track: detect.Track{ID: frame / 200, Score: 1}, Window: &w, Fresh: 1}
			if c.Observe(&result); len(l.queue) > 0 {
				l.absorb(<-l.queue)
				l.catchUp(b.Context())
			}
		}
	}
	began := cpuTime()
	observe(1)
	first, frames := cpuTime()-began, float64(frame)
	observe(4)
	began, skipped := cpuTime(), float64(frame)
	for b.Loop() {
		observe(4)
	}
	b.ReportMetric(float64(first.Microseconds())/frames, "cpu-µs/frame-in-hour-1")
	b.ReportMetric(float64((cpuTime()-began).Microseconds())/(float64(frame)-skipped), "cpu-µs/frame")
	b.ReportMetric(float64(c.Status().Version), "versions")
}
