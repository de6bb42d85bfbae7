package capture

import (
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// feigned is one stream of a camera, on a set clock.
type feigned struct {
	step, late time.Duration
	drift      float64       // of its clock
	burst      time.Duration // of old frames, at the start
	reports    time.Duration // how wrong its sender reports are; 0 if there are none
	from, to   time.Duration // when it is away
}

// spliced is a packet that came out, with the truth about it.
type spliced struct {
	Packet
	main  bool
	truth time.Duration
}

func splice(length time.Duration, main, sub feigned) (analysed, shown []spliced) {
	began, random := time.Now(), rand.New(rand.NewPCG(1, 2))
	var all []spliced
	for i, f := range []feigned{main, sub} {
		var last time.Duration
		for n, at := 0, -f.burst; at < length; n, at = n+1, at+f.step {
			last = max(last, at+f.late+time.Duration(random.Int64N(int64(30*time.Millisecond))))
			p := spliced{Packet{Time: time.Duration(float64(at+f.burst) * (1 + f.drift)), Received: began.Add(last), Key: n%20 == 0}, i == 0, at}
			if f.reports != 0 {
				p.Taken = time.Unix(1e6, 0).Add(at + f.reports)
			}
			if at < f.from || at >= f.to {
				all = append(all, p)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b spliced) int { return a.Received.Compare(b.Received) })
	var current spliced
	into := func(list *[]spliced) func(Packet) {
		return func(p Packet) { *list = append(*list, spliced{p, current.main, current.truth}) }
	}
	s := newSplicer(began, into(&analysed), into(&shown))
	for _, current = range all {
		own := map[bool]*strand{true: &s.main, false: &s.sub}[current.main]
		if own.connected() && current.Received.Sub(own.last) > stallTimeout {
			s.end(own, io.EOF)
		}
		if own.connected() || current.Key {
			s.add(own, current.Packet, own.observe(current.Packet))
		}
	}
	return analysed, shown
}

func TestTwoStreamsAreLinedUpAndStandInForEachOther(t *testing.T) {
	const ms, second = time.Millisecond, time.Second
	for name, c := range map[string]struct{ main, sub feigned }{
		"alike":                      {},
		"clocks that drift apart":    {feigned{drift: 3e-4}, feigned{drift: -3e-4}},
		"bursts at the start":        {feigned{burst: second}, feigned{burst: 2 * second}},
		"a burst of the main stream": {feigned{burst: 2 * second}, feigned{}},
		"a slow main stream":         {feigned{late: 600 * ms, reports: 1}, feigned{reports: 1}},
		"nonsense in the reports":    {feigned{reports: time.Hour}, feigned{reports: 1}},
		"no main stream at first":    {feigned{to: 20 * second}, feigned{}},
		"no substream at first":      {feigned{}, feigned{to: 20 * second}},
		"the main stream pauses":     {feigned{from: 20 * second, to: 26 * second, late: 600 * ms, reports: 1}, feigned{reports: 1}},
		"the substream goes away":    {feigned{late: 600 * ms, reports: 1}, feigned{from: 20 * second, to: 40 * second, reports: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			c.main.step, c.sub.step = 40*ms, 100*ms
			analysed, shown := splice(10*time.Minute, c.main, c.sub)
			for _, run := range [][]spliced{analysed, shown} {
				require.Less(t, run[0].truth, 5*second)
				for i, p := range run[1:] {
					before := run[i]
					if p.Time <= before.Time || p.truth-before.truth > 6*second || p.main != before.main && !p.Key {
						t.Fatalf("%+v follows %+v", p, before)
					}
				}
			}
			require.Equal(t, c.sub.to > 0, slices.ContainsFunc(analysed, func(p spliced) bool { return p.main }))
			// From a minute on, each is in its place, and frames of one moment have one time.
			for _, p := range shown[len(shown)/10:] {
				i, _ := slices.BinarySearchFunc(analysed, p.truth, func(a spliced, at time.Duration) int { return int(a.truth - at) })
				a := analysed[min(i, len(analysed)-1)]
				if off := p.Time - a.Time - (p.truth - a.truth); !p.main || a.main || off.Abs() > 20*ms {
					t.Fatalf("at %v, the streams are %v apart; the main one is shown: %v, analysed: %v", p.truth, off, p.main, a.main)
				}
			}
		})
	}
}
