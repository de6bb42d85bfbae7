package viewbridge

import (
	"maps"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"

	"watchd/flow"
	"watchd/recognize"
)

// Lengths of time are in rows, of flow.Step each.
const (
	// mostLag is a little over a second, either way.
	mostLag = 14
	// stretch is how much of a track is judged at a time, and the length of a pair.
	stretch = 25
	// changeSpan is the time over which a change is measured. Changes are what two views
	// share: a pose that is held looks different from each, and the same for any bystander.
	changeSpan = 4
)

const (
	// memory is the share of the evidence on two tracks that outlasts a stretch, so that
	// someone who lies down and keeps still stays paired.
	memory = 0.8
	// leastCorrelation links two tracks, if it is also leastLead times that of any rival.
	leastCorrelation, leastLead = 0.1, 1.5
	// A lag is agreed once it has leastVotes, a few clear movements, and agreedShare of all votes.
	// Each vote leaves voteMemory of the earlier ones, as a stream's lag changes when it reconnects.
	leastVotes, agreedShare, voteMemory = 0.3, 0.6, 0.95
)

// Side is one of a Pairer's two cameras.
type Side int

// The two sides.
const (
	SourceSide Side = iota
	TargetSide
)

// Match is one person in two views, window for window.
type Match struct {
	// Tracks and Windows are by Side.
	Tracks  [2]int
	Windows [2][]flow.Window
	// Lag is how much later the source showed it.
	Lag         time.Duration
	correlation float64
}

// Pairer finds the people whom two cameras both see, with no calibration: one person's
// channels change at the same moments in both views, and a bystander's do not.
type Pairer struct {
	scale  []float32
	tracks [2]map[int]*trace
	links  map[[2]int]*link
	// votes holds the recent evidence for each lag, from all people.
	votes lags
	next  int64 // the first row that has not been judged
}

// trace is a track's recent past, by row of the shared clock.
type trace struct {
	windows map[int64]flow.Window
	changes map[int64]blas32.Vector
}

// link is the evidence that a source track and a target track are one person, at each lag.
type link struct{ cross, source, target lags }

// lags holds a value for each lag, from −mostLag.
type lags [2*mostLag + 1]float64

// NewPairer returns a Pairer that measures channels as a model does.
func NewPairer(m *recognize.Model) *Pairer {
	return &Pairer{scale: m.Scale, tracks: [2]map[int]*trace{{}, {}}, links: map[[2]int]*link{}}
}

// Add takes a track's window, which must not change afterwards, at a time on a clock that both cameras share.
func (p *Pairer) Add(side Side, track int, at time.Duration, w flow.Window) {
	t := p.tracks[side][track]
	if t == nil {
		t = &trace{map[int64]flow.Window{}, map[int64]blas32.Vector{}}
		p.tracks[side][track] = t
	}
	row := flow.Tick(at)
	t.windows[row] = w
	for back := range 2 { // a slow camera skips rows
		if _, known := t.changes[row-int64(back)]; known {
			break
		}
		now, before, change := w[flow.T-1-back], w[flow.T-1-back-changeSpan], make([]float32, len(p.scale))
		for j, scale := range p.scale {
			change[j] = min(max((now[j]-before[j])*scale, -2), 2)
		}
		t.changes[row-int64(back)] = blas32.Vector{N: len(change), Inc: 1, Data: change}
	}
}

// Matches returns the pairs found since the last call. Both cameras' windows up to the given time must have been added.
func (p *Pairer) Matches(until time.Duration) (matches []Match) {
	end := flow.Tick(until) - mostLag
	for p.next = max(p.next, end-8*stretch); p.next+stretch <= end; p.next += stretch {
		matches = append(matches, p.judge()...)
	}
	for _, tracks := range p.tracks {
		for id, t := range tracks {
			maps.DeleteFunc(t.windows, func(row int64, _ flow.Window) bool { return row < p.next-mostLag })
			maps.DeleteFunc(t.changes, func(row int64, _ blas32.Vector) bool { return row < p.next-mostLag })
			if len(t.windows) == 0 {
				delete(tracks, id)
			}
		}
	}
	maps.DeleteFunc(p.links, func(ids [2]int, _ *link) bool {
		return p.tracks[SourceSide][ids[SourceSide]] == nil || p.tracks[TargetSide][ids[TargetSide]] == nil
	})
	return matches
}

// judge returns the next stretch's pairs: the links that are strong, and well ahead of their rivals.
func (p *Pairer) judge() (matches []Match) {
	var links [][2]int
	var candidates []Match
	for _, source := range slices.Sorted(maps.Keys(p.tracks[SourceSide])) {
		for _, target := range slices.Sorted(maps.Keys(p.tracks[TargetSide])) {
			ids := [2]int{source, target}
			if p.links[ids] == nil {
				p.links[ids] = &link{}
			}
			fresh := compare(p.tracks[SourceSide][source], p.tracks[TargetSide][target], p.next)
			p.vote(&fresh)
			p.links[ids].add(&fresh)
			links = append(links, ids)
		}
	}
	from, to := p.agreedLags()
	for _, ids := range links {
		if m := p.match(ids, from, to); len(m.Windows[TargetSide]) > 0 {
			candidates = append(candidates, m)
		}
	}
	for _, m := range candidates {
		rival := slices.ContainsFunc(candidates, func(r Match) bool {
			shared := (r.Tracks[SourceSide] == m.Tracks[SourceSide]) != (r.Tracks[TargetSide] == m.Tracks[TargetSide])
			return shared && leastLead*r.correlation > m.correlation
		})
		if !rival && m.correlation >= leastCorrelation && len(m.Windows[TargetSide]) >= stretch/3 {
			matches = append(matches, m)
		}
	}
	return matches
}

// vote counts one stretch's evidence for its best lag.
func (p *Pairer) vote(fresh *link) {
	if k, correlation := p.best(fresh, 0, len(p.votes)); correlation > leastCorrelation {
		floats.Scale(voteMemory, p.votes[:])
		p.votes[k] += correlation - leastCorrelation
	}
}

// agreedLags returns the few lags that most of the evidence is for, or none. People who move
// alike by chance do so at any lag, and one person in two views always at the same.
func (p *Pairer) agreedLags() (from, to int) {
	peak := floats.MaxIdx(p.votes[:])
	from, to = max(peak-2, 0), min(peak+3, len(p.votes))
	if votes := floats.Sum(p.votes[from:to]); votes < max(leastVotes, agreedShare*floats.Sum(p.votes[:])) {
		return 0, 0
	}
	return from, to
}

// best returns the place in a range of lags at which a link correlates most.
func (p *Pairer) best(l *link, from, to int) (best int, correlation float64) {
	// Doubt keeps a few rows, or tracks that never moved, from correlating by chance.
	const doubtRows = 2
	doubt := doubtRows * float64(len(p.scale))
	for k := from; k < to; k++ {
		if c := l.cross[k] / math.Sqrt((l.source[k]+doubt)*(l.target[k]+doubt)); c > correlation {
			best, correlation = k, c
		}
	}
	return best, correlation
}

func (l *link) add(fresh *link) {
	for k := range l.cross {
		l.cross[k], l.source[k], l.target[k] = memory*l.cross[k]+fresh.cross[k], memory*l.source[k]+fresh.source[k], memory*l.target[k]+fresh.target[k]
	}
}

// compare returns the evidence of the stretch that starts at a row.
func compare(source, target *trace, start int64) (l link) {
	squares := map[int64]float64{}
	for row, a := range source.changes {
		squares[row] = float64(blas32.Dot(a, a))
	}
	for row := start; row < start+stretch; row++ {
		b, seen := target.changes[row]
		if !seen {
			continue
		}
		square := float64(blas32.Dot(b, b))
		for k := range l.cross {
			if a, seen := source.changes[row+int64(k-mostLag)]; seen {
				l.cross[k] += float64(blas32.Dot(a, b))
				l.source[k] += squares[row+int64(k-mostLag)]
				l.target[k] += square
			}
		}
	}
	return l
}

// match returns two tracks' windows in the stretch, at the lag that fits best.
func (p *Pairer) match(ids [2]int, from, to int) Match {
	k, correlation := p.best(p.links[ids], from, to)
	lag := k - mostLag
	m := Match{Tracks: ids, Lag: time.Duration(lag) * flow.Step, correlation: correlation}
	source, target := p.tracks[SourceSide][ids[SourceSide]].windows, p.tracks[TargetSide][ids[TargetSide]].windows
	for row := p.next; row < p.next+stretch; row++ {
		a, b := source[row+int64(lag)], target[row]
		if a[0] == nil {
			a = source[row+int64(lag)-1]
		}
		if a[0] != nil && b[0] != nil {
			m.Windows[SourceSide], m.Windows[TargetSide] = append(m.Windows[SourceSide], a), append(m.Windows[TargetSide], b)
		}
	}
	return m
}
