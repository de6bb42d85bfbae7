package testhome

import (
	"time"

	"watchd/detect"
	"watchd/flow"
	"watchd/internal/routine/days"
	"watchd/watch"
)

// Plan is what happens in one day, from noon until noon.
type Plan struct {
	Lens        Lens
	Walks       int
	Speed, Rise float64
	Sits        time.Duration
	ToBed, Up   time.Time
	Exits       []time.Time
	ExitLength  time.Duration
	Gap         [2]time.Time // the camera is offline between these, which lie within a sleep or after Up
	Visitor     time.Duration
}

// Usual returns a plan for the day that starts now, with the chance differences of ordinary life.
func (h *Home) Usual(lens Lens) Plan {
	year, month, day := h.Now.Wall.Date()
	about := func(days, hour, minute int, spread time.Duration) time.Time {
		return time.Date(year, month, day+days, hour, minute, 0, 0, h.Now.Wall.Location()).Add(time.Duration(h.Dice.NormFloat64() * float64(spread)))
	}
	p := Plan{
		Lens: lens, Walks: 20 + h.Dice.IntN(5), Speed: 0.8 * (1 + 0.02*h.Dice.NormFloat64()), Rise: 2 + 0.1*h.Dice.NormFloat64(),
		Sits:  3*time.Hour + time.Duration(h.Dice.IntN(3600))*time.Second,
		ToBed: about(0, 22, 30, 20*time.Minute), Up: about(1, 7, 30, 20*time.Minute), ExitLength: time.Duration(180+h.Dice.IntN(300)) * time.Second,
	}
	for i := range [...]int{0, 1, 1, 1, 1, 1, 2}[h.Dice.IntN(7)] {
		p.Exits = append(p.Exits, about(1, 0, 30+240*i, 15*time.Minute))
	}
	return p
}

// Live plays a day.
func (h *Home) Live(p Plan) {
	end := h.Now.Wall.AddDate(0, 0, 1)
	until := func(wall time.Time) {
		if h.Now.Wall.Before(p.Gap[0]) && wall.After(p.Gap[0]) {
			h.Until(p.Gap[0])
			h.Offline = true
			h.Until(p.Gap[1])
			h.Offline = false
			h.Show(15 * time.Second)
		}
		h.Until(wall)
	}
	for range p.Walks {
		h.Walk(p.Lens, p.Speed*(1+0.06*h.Dice.NormFloat64()), 1.6)
	}
	h.Walk(p.Lens, 1.3, 1.85) // a carer, who is taller and faster
	for range 3 {
		h.sit(p.Sits/3, p.Rise)
	}
	if p.Visitor > 0 {
		visitor := Standing
		visitor.ID, visitor.Box.X = 2, 120
		h.Frame(Standing, visitor)
		h.Wait(p.Visitor)
		h.Frame()
	}
	until(p.ToBed)
	h.GoToBed()
	for _, exit := range p.Exits {
		until(exit)
		h.GetUp()
		h.Wait(p.ExitLength)
		h.GoToBed()
	}
	until(p.Up)
	h.GetUp()
	until(end)
}

// Walk plays one, and leaves the room empty for a while.
func (h *Home) Walk(lens Lens, speed, stature float64) {
	for _, person := range lens.Walk(h.Dice, 1, speed, stature) {
		h.Frame(person)
	}
	h.Frame()
	h.Wait(time.Minute)
}

func (h *Home) sit(length time.Duration, rise float64) {
	const seated, standing, floor = 30.0, 45.0, 80.0
	at := func(state detect.State, height float64) watch.Person {
		height *= 1 + 0.01*h.Dice.NormFloat64()
		return posed(state, detect.Sitting, "sit", detect.Box{X: 120, Y: floor - height, W: 18, H: height})
	}
	h.Frame(at(detect.Seated, seated))
	h.Wait(length)
	for t := -4.0; t < rise+2; t += flow.Step.Seconds() {
		state := detect.Seated
		if t > rise {
			state = detect.OnFeet
		}
		h.Frame(at(state, seated+(standing-seated)*min(max(t/rise, 0), 1)))
	}
	h.Frame()
}

// Repeated returns records for a number of days before the one that holds a time: some others, again and again, ending with their last.
func Repeated(records []days.Record, now time.Time, count int) (repeated []days.Record) {
	for back := count; back > 0; back-- {
		r := records[len(records)-1-(back-1)%len(records)].Clone()
		start := days.Start(now).AddDate(0, 0, -back)
		shift := start.Unix() - days.Start(time.Unix(r.First, 0).In(now.Location())).Unix()
		r.Day, r.First, r.Last = days.Name(start), r.First+shift, r.Last+shift
		for i := range r.Band {
			r.Band[i].From, r.Band[i].Until = r.Band[i].From+shift, r.Band[i].Until+shift
		}
		repeated = append(repeated, r)
	}
	return repeated
}
