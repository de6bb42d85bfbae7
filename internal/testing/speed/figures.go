package main

import (
	"fmt"
	"slices"
)

// figures are one run's results, by name.
type figures map[string]float64

// median repeats a measurement, and returns the median of each of its figures.
func (b *bench) median(measure func(*bench) (figures, error)) (figures, error) {
	all := map[string][]float64{}
	for range b.runs {
		err := b.apart(func(b *bench) error {
			run, err := measure(b)
			for name, value := range run {
				all[name] = append(all[name], value)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	medians := figures{}
	for name, values := range all {
		slices.Sort(values)
		medians[name] = (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return medians, nil
}

func note(what string, value float64) { fmt.Printf("  %-52s %8.2f\n", what, value) }

func (b *bench) atMost(what string, value, target float64) {
	b.judge(what, value, fmt.Sprintf("at most %g", target), value <= target)
}

func (b *bench) atLeast(what string, value, target float64) {
	b.judge(what, value, fmt.Sprintf("at least %g", target), value >= target)
}

func (b *bench) judge(what string, value float64, target string, met bool) {
	verdict := "ok"
	if !met {
		verdict = "MISSED"
		b.missed++
	}
	fmt.Printf("  %-52s %8.2f   %-14s %s\n", what, value, target, verdict)
}
