package rules

import (
	"encoding/json"
	"fmt"
	"time"

	"watchd/detect"
	"watchd/internal/routine/bed"
	"watchd/internal/routine/days"
	"watchd/internal/routine/gait"
)

// maxGathered bounds what waits for a glance, for callers that never take one.
const maxGathered = 256

func (e *Engine) gather(m gait.Measures) {
	g := &e.routine.gathered
	if len(g.Walks)+len(g.Rises)+len(g.Crossings) > maxGathered {
		*g = days.Glance{}
	}
	if m.Speed > 0 {
		g.Walks = append(g.Walks, days.Walk{View: fmt.Sprint(e.camera, " ", e.routine.meter.View), Speed: m.Speed})
	}
	if m.Rise > 0 {
		g.Rises = append(g.Rises, m.Rise)
	}
	g.Crossings = e.routine.counter.count(g.Crossings, e.people)
}

// Glance returns what the record of days needs to know, with all that was measured since the last call. A paused camera gives nothing.
func (e *Engine) Glance() days.Glance {
	t := &e.routine
	g := t.gathered
	if t.gathered = (days.Glance{}); e.paused {
		return days.Glance{}
	}
	g.Sees = t.sees
	g.Bed, g.BedSince = t.beds.State()
	for _, p := range e.people {
		if p.present && !p.lifeless {
			g.People++
			g.Walking, g.Sitting, g.Lying = g.Walking || p.walks, g.Sitting || p.state == detect.Seated, g.Lying || p.lies()
		}
	}
	if g.People == 0 && g.Bed == bed.In {
		g.People, g.Lying = 1, true
	}
	return g
}

// routineMemory is what outlasts a restart.
type routineMemory struct {
	Beds []bedMemory `json:"beds,omitempty"`
	Gait gait.Memory `json:"gait"`
}

type bedMemory struct {
	State bed.State  `json:"state"`
	Place detect.Box `json:"place"`
	Since time.Time  `json:"since"`
}

// Routine returns the beds and the learned perspective as text, for RestoreRoutine.
func (e *Engine) Routine(now Moment) string {
	memory := routineMemory{Gait: e.routine.meter.Memory}
	for _, b := range e.routine.beds.Beds() {
		memory.Beds = append(memory.Beds, bedMemory{b.State, b.Place, now.Wall.Add(b.Since - now.At).Round(time.Second)})
	}
	text, _ := json.Marshal(memory) // plain values
	return string(text)
}

// RestoreRoutine comes before the first frame. Text that cannot be read is ignored, and all is learned again.
func (e *Engine) RestoreRoutine(text string, now Moment) {
	var memory routineMemory
	if json.Unmarshal([]byte(text), &memory) != nil {
		return
	}
	var beds []bed.Bed
	for _, b := range memory.Beds {
		if age := max(now.Wall.Sub(b.Since), 0); b.State == bed.Out || age < bed.LongestSleep {
			beds = append(beds, bed.Bed{State: b.State, Place: b.Place, Since: now.At - age})
		}
	}
	e.routine.meter.Memory = memory.Gait
	e.routine.beds.Restore(beds, now.At)
}
