package recognize

import (
	"cmp"
	"math"

	"watchd/flow"
)

const (
	// bankWindows is shared equally between the classes. A window takes about 5 kB in the file.
	bankWindows = 240
	// packSteps is how finely a packed value is kept, for each standard deviation of its channel.
	packSteps = 12
)

// Bank holds reference windows for each of a model's classes.
type Bank [][]Packed

// Packed is a window at one byte a value. It has meaning only with the Scale of the model
// that packed it, which adapting leaves alone.
type Packed []byte

// Pack returns a small copy of a window. Values are kept within ten deviations of the mean.
func (m *Model) Pack(w *flow.Window) Packed {
	packed := make(Packed, len(m.Mean)*flow.T)
	for t, row := range w {
		for j, mean := range m.Mean {
			steps := int(math.Floor(float64((row[j]-mean)*m.Scale[j]*packSteps) + 0.5))
			packed[j*flow.T+t] = byte(int8(min(max(steps, math.MinInt8), math.MaxInt8)))
		}
	}
	return packed
}

// Unpack restores a packed window about the model's Mean, in dst's rows if they have room.
func (m *Model) Unpack(dst *flow.Window, packed Packed) {
	for t := range dst {
		if cap(dst[t]) < len(m.Mean) {
			dst[t] = make([]float32, len(m.Mean))
		}
		dst[t] = dst[t][:len(m.Mean)]
	}
	for j, mean := range m.Mean {
		step := 1 / (m.Scale[j] * packSteps)
		for t, v := range packed[j*flow.T:][:flow.T] {
			dst[t][j] = mean + float32(int8(v))*step
		}
	}
}

// References returns the bank as examples.
func (m *Model) References() []Example {
	var examples []Example
	for c, windows := range m.Bank {
		for _, packed := range windows {
			e := Example{Label: m.Classes[c], Group: len(examples)}
			m.Unpack(&e.Window, packed)
			examples = append(examples, e)
		}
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
			bank[c] = append(bank[c], m.Pack(&examples[i].Window))
		}
	}
	return bank
}
