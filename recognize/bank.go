package recognize

import (
	"cmp"
	"math"

	"watchd/flow"
)

const (
	// bankWindows is shared equally between the classes. A window takes about 7 kB in the file.
	bankWindows = 240
	// packSteps is how finely a packed value is kept, for each standard deviation of its channel.
	packSteps = 12
)

// Bank holds reference windows for each of a model's classes.
type Bank [][]Packed

// Packed is a run of rows at one byte a value, channel by channel. It has meaning only with
// the Scale of the model that packed it, which adapting leaves alone.
type Packed []byte

// Pack returns a small copy of some rows. Values are kept within ten deviations of the mean.
func (m *Model) Pack(rows [][]float32) Packed {
	packed := make(Packed, len(m.Mean)*len(rows))
	for t, row := range rows {
		for j, mean := range m.Mean {
			steps := int(math.Floor(float64((row[j]-mean)*m.Scale[j]*packSteps) + 0.5))
			packed[j*len(rows)+t] = byte(int8(min(max(steps, math.MinInt8), math.MaxInt8)))
		}
	}
	return packed
}

// Unpack restores packed rows about the model's Mean.
func (m *Model) Unpack(packed Packed) [][]float32 {
	run := m.Whole(packed)
	return run.Unpack()
}

// ReferenceRuns returns the bank's windows, still packed, with their labels.
func (m *Model) ReferenceRuns() (runs []Run) {
	for c, windows := range m.Bank {
		for _, packed := range windows {
			run := m.Whole(packed)
			run.Label = m.Classes[c]
			runs = append(runs, run)
		}
	}
	return runs
}

// References returns the bank as examples, which take four times its memory.
func (m *Model) References() (examples []Example) {
	for i, run := range m.ReferenceRuns() {
		examples = append(examples, Example{Window: flow.Window(run.Unpack()), Label: run.Label, Group: i})
	}
	return examples
}

// newBank picks windows at even steps through each class's weight, so from many clips.
func newBank(m *Model, examples []Example) Bank {
	each := max(bankWindows/len(m.Classes), 4)
	bank, totals, passed := make(Bank, len(m.Classes)), make([]float64, len(m.Classes)), make([]float64, len(m.Classes))
	for i := range examples {
		totals[m.Class(examples[i].Label)] += float64(cmp.Or(examples[i].Weight, 1))
	}
	for i := range examples {
		c := m.Class(examples[i].Label)
		passed[c] += float64(cmp.Or(examples[i].Weight, 1))
		if passed[c]*float64(each) >= (float64(len(bank[c]))+0.5)*totals[c] {
			bank[c] = append(bank[c], m.Pack(examples[i].Window[:]))
		}
	}
	return bank
}
