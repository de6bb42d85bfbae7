package viewbridge_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"watchd/flow"
	"watchd/recognize"
	"watchd/viewbridge"
)

const pairChannels = 64

// moves returns a person's rows as one camera sees them: their own movement, which stops at
// a row, under more noise than movement.
func moves(person, camera uint64, n, stopsAt int) (rows [][]float32) {
	movement, noise := rand.New(rand.NewPCG(person, 0)), rand.New(rand.NewPCG(person, camera))
	for t := range n {
		row := make([]float32, pairChannels)
		for j := range row {
			if row[j] = 0.05 * float32(noise.NormFloat64()); t < stopsAt {
				row[j] = 0.4*float32(movement.NormFloat64()) + 0.5*float32(noise.NormFloat64())
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// watch plays each camera's people, by track, with the source some rows late.
func watch(lag int, cameras [2]map[int][][]float32) (matches []viewbridge.Match) {
	p := viewbridge.NewPairer(&recognize.Model{Scale: slices.Repeat([]float32{1}, pairChannels)})
	for now := range 350 {
		at := time.Duration(now) * flow.Step
		for side, people := range cameras {
			for track, rows := range people {
				if t := now - 20 - (1-side)*lag; t >= 0 && t+flow.T <= len(rows) {
					p.Add(viewbridge.Side(side), track, at, flow.Window(rows[t:]))
				}
			}
		}
		matches = append(matches, p.Matches(at)...)
	}
	return matches
}

func TestOnePersonIsPairedAmongBystandersDespiteLagAndStillness(t *testing.T) {
	for _, lag := range []int{-12, 0, 12} {
		source, target := moves(1, 1, 300, 150), moves(1, 2, 300, 150)
		matches := watch(lag, [2]map[int][][]float32{
			{1: moves(2, 1, 300, 300), 2: source, 3: moves(3, 1, 300, 0)},
			{7: target, 8: moves(4, 2, 300, 300), 9: moves(5, 2, 300, 0)},
		})
		if len(matches) < 9 {
			t.Errorf("lag %d: %d pairs in 12 stretches", lag, len(matches))
		}
		for _, m := range matches {
			row := func(rows [][]float32, side viewbridge.Side) int {
				return slices.IndexFunc(rows, func(r []float32) bool { return &r[0] == &m.Windows[side][0][0][0] })
			}
			if m.Tracks != [2]int{2, 7} || m.Lag != time.Duration(lag)*flow.Step || row(source, viewbridge.SourceSide) != row(target, viewbridge.TargetSide) {
				t.Errorf("lag %d: tracks %v were paired at a lag of %v", lag, m.Tracks, m.Lag)
			}
		}
	}
}

func TestStrangersAndTwinsAreNotPaired(t *testing.T) {
	for name, cameras := range map[string][2]map[int][][]float32{
		"two rooms":       {{1: moves(1, 1, 300, 300)}, {1: moves(2, 2, 300, 300)}},
		"moving in step":  {{1: moves(1, 1, 300, 300), 2: moves(1, 3, 300, 300)}, {1: moves(1, 2, 300, 300)}},
		"both keep still": {{1: moves(1, 1, 300, 0)}, {1: moves(1, 2, 300, 0)}},
	} {
		if matches := watch(3, cameras); len(matches) > 0 {
			t.Errorf("%s: %d pairs", name, len(matches))
		}
	}
}
