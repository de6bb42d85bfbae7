package learning

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"watchd/capture"
	"watchd/detect"
	"watchd/flow"
	"watchd/recognize"
	"watchd/watch"
)

// The tests' descriptor is the first real group, so that its models load. Few of its channels move.
const used = 48

var (
	layout  = flow.Groups()[:1]
	trained = []string{"fall", "lie", "sit", "walk"}
	known   = append(slices.Clone(trained), "kick")
)

// person makes rows in which each action raises its own channels.
type person struct{ random *rand.Rand }

func newPerson(seed uint64) person { return person{rand.New(rand.NewPCG(seed, 1))} }

func (p person) do(action string, n int) (r rows) {
	style := make([]float32, used)
	for j := range style {
		style[j] = 0.15 * float32(p.random.NormFloat64())
	}
	for range n {
		row := make([]float32, layout[0].Channels)
		for j := range used {
			row[j] = style[j] + 0.3*float32(p.random.NormFloat64())
			if known[j%len(known)] == action {
				row[j]++
			}
		}
		r = append(r, row)
	}
	return r
}

func (p person) examples(action string, clips int) (examples []recognize.Example) {
	for range clips {
		examples = append(examples, examplesOf(p.do(action, 14).windows(), action, 1)...)
	}
	return examples
}

func train(seed uint64) *recognize.Model {
	var examples []recognize.Example
	for _, action := range trained {
		examples = append(examples, newPerson(seed+uint64(len(examples))).examples(action, 12)...)
	}
	m, err := recognize.Fit(context.Background(), examples, recognize.Options{Descriptor: layout, Rounds: 30, Sharpness: 3})
	if err != nil {
		panic(err)
	}
	for c := range m.Bank {
		m.Bank[c] = m.Bank[c][:20]
	}
	return m
}

var baseModel = sync.OnceValue(func() *recognize.Model { return train(1) })

// box is a daemon's learning, on a clock that the test turns. Its jobs run when the test says so.
type box struct {
	*Learning
	t     *testing.T
	now   time.Duration
	track int
	using map[string]*recognize.Model
}

// start opens a state folder. Each camera after the first learns from the one before it.
func start(t *testing.T, dir string, base *recognize.Model, adapt bool, names ...string) *box {
	t.Helper()
	b := &box{Learning: New(dir, zap.NewNop()), t: t, using: map[string]*recognize.Model{}}
	var all []Settings
	for i, name := range names {
		all = append(all, Settings{Name: name, Base: base, Adapt: adapt, Sources: names[max(i-1, 0):i], Use: func(m *recognize.Model) { b.using[name] = m }})
	}
	b.Configure(all)
	b.settle()
	return b
}

// show plays one track to each camera, in order.
func (b *box) show(views ...rows) {
	b.track++
	for i := range len(views[0]) - flow.T + 1 {
		b.now += flow.Step
		for k, r := range views {
			b.list()[k].Observe(&watch.Result{
				Frame: &capture.Frame{Time: b.now, Received: b.epoch.Add(b.now)},
				People: []watch.Person{{
					Track: detect.Track{ID: b.track, Score: 1, Box: detect.Box{W: 1, H: 1}}, Window: (*flow.Window)(r[i:]), Fresh: 1,
				}},
			})
		}
		if len(b.queue) > 0 {
			b.absorb(<-b.queue)
		}
	}
}

func (b *box) settle() { b.catchUp(b.t.Context()) }

// live shows the first camera ordinary life, in a room that reads a little high, until it has adapted once more.
func (b *box) live(p person) {
	b.t.Helper()
	was := b.list()[0].Status().Version
	for i := 0; b.list()[0].Status().Version == was; i++ {
		if i == 400 {
			b.t.Fatalf("no new version: %+v", b.list()[0].Status())
		}
		b.show(brighter(p.do(trained[1+i%3], 60)))
		b.settle()
	}
}

func brighter(r rows) rows {
	for _, row := range r {
		for j := range used {
			row[j] += 0.1
		}
	}
	return r
}

func (b *box) teach(action string, p person) Lesson {
	b.t.Helper()
	for i := range 12 {
		b.show(p.do(trained[1+i%3], 60))
	}
	var ids []int
	for range 5 {
		ids = append(ids, b.list()[0].takes.add(p.do(action, 25)).ID)
	}
	l, err := b.list()[0].Teach(b.t.Context(), action, ids)
	b.must(err)
	return l
}

func (b *box) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *box) expect(camera, action string, least float64) {
	b.t.Helper()
	if got := accuracy(b.using[camera], newPerson(99).examples(action, 20)); got < least {
		b.t.Errorf("%s gets %.2f of %s right, want %.2f", camera, got, action, least)
	}
}

func (b *box) causes(camera int) (causes []string) {
	for _, v := range b.list()[camera].Status().History {
		causes = append(causes, v.Cause)
	}
	return causes
}
