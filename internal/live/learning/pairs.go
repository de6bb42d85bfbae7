package learning

import (
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"watchd/flow"
	"watchd/internal/datafile"
	"watchd/recognize"
	"watchd/viewbridge"
)

const (
	// shelfPairs are kept of each action from each source, at about 90 kB each.
	shelfPairs = 16
	// One in pairTurnover further pairs replaces one on a full shelf.
	pairTurnover = 4
	// pairDelay lets the other camera's batch of the same moment arrive.
	pairDelay = batchTime + time.Second
)

// pair is one person seen by a source and by the target.
type pair struct {
	Source string // its ID
	// Shelf is only what it is filed under: each bridge labels it anew.
	Shelf string
	Rows  [2]recognize.Packed // by viewbridge.Side
}

// pairs is a bounded sample of those found, with every action given the same room.
type pairs struct {
	// Basis has only the Descriptor, Mean and Scale that the rows were packed with.
	Basis *recognize.Model
	Kept  []pair
	Found int
}

func (p *pairs) windows(i int, side viewbridge.Side) []flow.Window {
	return unpackMiddle(p.Basis.Whole(p.Kept[i].Rows[side]), 2*len(p.Kept)).windows()
}

func (p *pairs) offer(source *Camera, m viewbridge.Match) {
	p.Found++
	fresh := pair{Source: source.id}
	fresh.Shelf, _ = opinion(source.Model(), m.Windows[viewbridge.SourceSide])
	var shelf []int
	for i, old := range p.Kept {
		if old.Source == fresh.Source && old.Shelf == fresh.Shelf {
			shelf = append(shelf, i)
		}
	}
	if len(shelf) >= shelfPairs {
		dice := rand.New(rand.NewPCG(uint64(p.Found), 0))
		if dice.IntN(pairTurnover) != 0 {
			return
		}
		i := shelf[dice.IntN(len(shelf))]
		p.Kept = slices.Delete(p.Kept, i, i+1)
	}
	for side, windows := range m.Windows {
		fresh.Rows[side] = p.Basis.Pack(rowsOf(windows))
	}
	p.Kept = append(p.Kept, fresh)
}

// newEmptyBridge returns a camera's bridge before anything was seen.
func newEmptyBridge(c *Camera) *bridge {
	base := c.settings.Base
	b := &bridge{target: c, dueAt: firstBridge}
	b.pairs.Basis = &recognize.Model{Descriptor: base.Descriptor, Mean: base.Mean, Scale: base.Scale}
	for _, source := range c.all.list() {
		if slices.Contains(c.sources, source.id) {
			b.sources, b.pairers = append(b.sources, source), append(b.pairers, viewbridge.NewPairer(base))
		}
	}
	return b
}

// newBridge returns a camera's bridge with the pairs that it saved, unless the model now reads other channels.
func newBridge(c *Camera) *bridge {
	b := newEmptyBridge(c)
	c.load("pairs", func(data []byte) error {
		var saved pairs
		kept, err := datafile.DecodeList[pair](datafile.Pairs, data, &saved)
		if saved.Kept = kept; err == nil && saved.Basis != nil && slices.Equal(saved.Basis.Descriptor, b.pairs.Basis.Descriptor) {
			b.pairs = saved
		}
		return err
	})
	return b
}

func (b *bridge) save() error {
	return writeFrom(filepath.Join(b.target.dir, "pairs"), func(w io.Writer) error {
		return datafile.WriteList(datafile.Pairs, w, pairs{Basis: b.pairs.Basis, Found: b.pairs.Found}, b.pairs.Kept)
	})
}

// absorb looks for pairs in any camera's batch.
func (b *bridge) absorb(in batch) {
	if in.camera == b.target {
		b.seen += len(in.sightings)
	}
	for i, source := range b.sources {
		side := viewbridge.SourceSide
		if in.camera == b.target {
			side = viewbridge.TargetSide
		} else if in.camera != source {
			continue
		}
		for _, s := range in.sightings {
			b.pairers[i].Add(side, s.track, s.at, s.window)
		}
		for _, m := range b.pairers[i].Matches(in.sightings[len(in.sightings)-1].at - pairDelay) {
			b.pairs.offer(source, m)
			b.target.show()
		}
	}
}
