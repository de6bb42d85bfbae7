package main

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"watchd/internal/files/labels"
)

const longestVariant = 16 // seconds of a long clip that one variant plays

// dice draws a variant's settings.
type dice struct{ *rand.Rand }

func (d dice) in(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) chance(p float64) bool { return d.Float64() < p }

// timing says which moment of a clip each frame of a variant shows.
type timing struct {
	moments []float64 // seconds into the clip, which may lie beyond its ends
	rate    float64   // frames a second
	rows    []labels.Row
}

// reversedNames are the actions that make sense when played backward.
var reversedNames = map[string]string{
	"get_up": "sit_down", "sit_down": "get_up", "lie_down": "get_up", "fall": "get_up",
	"stand": "stand", "sit": "sit", "lie": "lie", "bend": "bend", "wave": "wave", "other": "other", "walk": "walk",
}

// newTiming plays a clip faster or slower, in part, and at another frame rate. Backward, getting up gives
// the sitting down that the sets lack; a fall at a third of its speed gives lying down on purpose.
func newTiming(c *clip, d dice, plain bool) timing {
	if plain {
		return play(c, 0, c.seconds(), 12.5, func(float64) float64 { return 1 }, nil)
	}
	from, to := 0.0, c.seconds()
	if to > longestVariant {
		middle := min(c.rows[d.IntN(len(c.rows))].Start.Seconds(), to)
		if len(c.rows) < 3 {
			middle = d.in(0, to)
		}
		from = min(max(middle-d.in(0.3, 0.7)*longestVariant, 0), to-longestVariant)
		to = from + longestVariant
	} else if to > 6 && d.chance(0.2) {
		from = d.in(0, to-3)
	}
	rate := []float64{12.5, 12.5, 12.5, 15, 10, 7}[d.IntN(6)]
	speed, names := d.in(0.8, 1.2), map[string]string(nil)
	brisk := 1.0 // the sets' people stroll, and those in a hurry must not count as running
	if d.chance(0.4) {
		brisk = d.in(1.1, 1.6)
	}
	pace := func(t float64) float64 {
		if slices.ContainsFunc(c.rows, func(r labels.Row) bool { return r.Label == "walk" && t >= r.Start.Seconds() && t <= r.End.Seconds() }) {
			return speed * brisk
		}
		return speed
	}
	fall := slices.IndexFunc(c.rows, func(r labels.Row) bool { return r.Label == "fall" })
	smooth := float64(len(c.frames))/c.seconds() > 20 // slowing down needs frames to spare
	backward := smooth && c.names == nil && d.chance(0.25)
	if fall >= 0 && smooth && (backward || d.chance(0.15)) {
		slow := d.in(0.22, 0.33)
		pace = func(t float64) float64 {
			if t > c.rows[fall].Start.Seconds()-0.3 && t < c.rows[fall].End.Seconds()+0.5 {
				return slow
			}
			return speed
		}
		names = map[string]string{"fall": "lie_down"}
	}
	if backward {
		return play(c, to, from, rate, pace, reversedNames)
	}
	if last := slices.MaxFunc(c.rows, func(a, b labels.Row) int { return cmp.Compare(a.End, b.End) }); (last.Label == "lie" || last.Label == "sit") && to == c.seconds() && d.chance(0.3) {
		to += d.in(1, 5) // the last frame stays, as someone unconscious or asleep does
	}
	return play(c, from, to, rate, pace, names)
}

// play steps from one time to another at a pace, and carries the clip's rows along.
func play(c *clip, from, to, rate float64, pace func(float64) float64, names map[string]string) timing {
	t, direction := timing{rate: rate}, 1.0
	if to < from {
		direction = -1
	}
	for at := from; (to-at)*direction >= 0; at += direction * pace(at) / rate {
		t.moments = append(t.moments, at)
	}
	for _, row := range c.rows {
		inside := func(at float64) bool {
			return at >= row.Start.Seconds() && min(at, c.seconds()-0.15) <= row.End.Seconds()
		}
		first := slices.IndexFunc(t.moments, inside)
		if name, renamed := names[row.Label]; renamed || direction < 0 {
			row.Label = name
		}
		if first < 0 || row.Label == "" {
			continue
		}
		last := first
		for last+1 < len(t.moments) && inside(t.moments[last+1]) {
			last++
		}
		moved := row
		moved.Start, moved.End = duration(float64(first)/rate), duration(float64(last)/rate)
		t.rows = append(t.rows, moved)
	}
	return t
}
