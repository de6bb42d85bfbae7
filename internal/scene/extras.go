package scene

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// A covering is a blanket over a figure for a stretch of its script.
type covering struct {
	from, to float64
	colour   colour
}

// sleep lies under a blanket for a time.
func (f *Figure) sleep(seconds float64) *Figure {
	f.blankets = append(f.blankets, covering{f.Seconds(), f.Seconds() + seconds, f.dice.colour(50, 235, 50)})
	return f.stir(seconds)
}

// flesh appends the parts that show a posed figure at a time.
func (f *Figure) flesh(parts []part, s *skeleton, t float64) []part {
	if f.pet {
		at, action := f.at(t)
		return f.body.animal(parts, facing(at.place, at.heading), action == "walk" || action == "run", t)
	}
	parts = f.body.flesh(parts, s)
	for _, blanket := range f.blankets {
		if t >= blanket.from && t < blanket.to {
			up, knees := vec(0, 1, 0), between(s.knee[0], s.knee[1], 0.5)
			spine := []r3.Vec{between(s.waist.at, s.chest.at, 0.2), s.pelvis.at, knees, between(s.ankle[0], s.ankle[1], 0.5)}
			for i := range len(spine) - 1 {
				parts = append(parts, part{spine[i], spine[i+1], 0.42, 0.4, blanket.colour, up, 1, 0})
			}
		}
	}
	return parts
}

// addPet puts a dog into the scene. It walks where a figure would, lies down when it stays, and is in no Truth.
func (s *Scene) addPet(x, z, heading float64) *Figure {
	f := s.Add(x, z, heading)
	f.pet, f.body.height, f.body.hair = true, s.dice.in(0.35, 0.65), s.dice.wood().lit(s.dice.in(0.3, 1.2))
	return f
}

// animal appends the parts of a dog whose shoulders are at the body's height.
func (b *body) animal(parts []part, at axes, walking bool, t float64) []part {
	k, back := b.height, 0.22*b.height
	if walking {
		back = 0.8 * k
	}
	add := func(from, to r3.Vec, start, end float64) {
		parts = append(parts, part{from: from, to: to, start: start * k, end: end * k, colour: b.hair})
	}
	head := at.move(0, back+0.3*k, 0.7*k)
	add(at.point(0, back, -0.45*k), at.point(0, back, 0.4*k), 0.2, 0.24)
	add(at.point(0, back, 0.45*k), head.at, 0.16, 0.16)
	add(head.at, head.point(0, -0.06*k, 0.28*k), 0.14, 0.07)
	add(at.point(0, back+0.1*k, -0.6*k), at.point(0.1*k*cycle(t), back+0.25*k, -k), 0.05, 0.03)
	for _, side := range [2]float64{-1, 1} {
		add(head.point(side*0.1*k, 0.1*k, 0), head.point(side*0.16*k, 0.26*k, 0), 0.06, 0.02)
		for _, end := range [2]float64{-1, 1} {
			reach := 0.4 * k
			if walking {
				reach = 0.2 * k * side * end * math.Sin(10*t)
			}
			add(at.point(side*0.13*k, back, end*0.42*k), at.point(side*0.17*k, 0.05*k, end*0.42*k+reach), 0.09, 0.05)
		}
	}
	return parts
}
