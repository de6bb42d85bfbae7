package rules

import (
	"slices"
	"time"

	"watchd/detect"
	"watchd/internal/config"
	"watchd/internal/live/sight"
	"watchd/internal/routine/bed"
	"watchd/internal/routine/days"
	"watchd/internal/routine/gait"
	"watchd/watch"
)

// Back ends out_of_bed, and Moved ends no_movement.
const (
	Back  = "back"
	Moved = "moved"
)

const (
	// exitShown is how long a bed exit is shown, unless they lie down again.
	exitShown = time.Minute
	// Someone was up this morning if they were out of bed for upTime at a stretch, within morning of the rule's time.
	upTime, morning = 20 * time.Minute, 4 * time.Hour
	// slipAway is how long a camera must be blind for someone to get up and go unseen.
	slipAway = 20 * time.Second
	// lateFor is how long after its time not_up can still be raised, as after a restart or a pause.
	lateFor = time.Hour
)

// routine is what the rules about bed and movement, and the record of days, know of a camera.
type routine struct {
	beds     bed.Monitor
	meter    gait.Meter
	counter  counter
	sees     bool
	followed time.Duration // when the beds were last in sight
	movedAt  time.Duration // or when the room was last empty or unseen
	stirred  time.Duration // when someone was last seen to move
	gathered days.Glance   // since the last glance
}

// habit is what one check remembers about the routine.
type habit struct {
	raisedAt time.Duration // 0 if it never was
	wasUpAt  time.Duration // for not_up: when someone had last been out of bed for upTime
	from     time.Duration // for no_movement: when its hours began
	day      time.Time     // for not_up: the morning for which it was raised
	checked  int64         // for not_up: the second in which it was last judged
}

// seeRoutine takes a frame, after the people in it have been followed.
func (e *Engine) seeRoutine(r *watch.Result) {
	t := &e.routine
	if r.Moving {
		t.movedAt, t.stirred = e.now.At, e.now.At
	}
	for _, exit := range t.beds.See(r, e.now.At) {
		t.gathered.Exits++
		for _, rule := range e.checks {
			if rule.When == config.BedExit && rule.covers(exit.Place) && e.raise(rule, Event{Track: exit.Track, Box: e.pixels(exit.Box)}) {
				rule.habit.raisedAt = e.now.At
			}
		}
	}
	e.gather(t.meter.See(r, e.now.At))
}

// noteSight keeps time in which nothing can be seen from passing for stillness, or for sleep.
func (e *Engine) noteSight() {
	t, state := &e.routine, e.sight.State()
	if t.sees = state.Loss != sight.All && !e.paused; t.sees || e.paused { // beds are followed through a pause
		t.followed = e.now.At
	} else if e.now.At-t.followed > slipAway {
		t.beds.Blind()
	}
	if inBed, _ := t.beds.State(); !t.sees || inBed != bed.In && !slices.ContainsFunc(e.people, func(p *person) bool { return p.present && !p.lifeless }) {
		t.movedAt = e.now.At
	}
}

// bedOf returns the bed that a rule is about: an occupied one, or else the last to be left. It may be nil.
func (e *Engine) bedOf(rule *check) (found *bed.Bed) {
	for _, b := range e.routine.beds.Beds() {
		if rule.covers(b.Place) && (found == nil || found.State != bed.In && (b.State == bed.In || b.Since > found.Since)) {
			found = b
		}
	}
	return found
}

func (e *Engine) judgeRoutine(rule *check) {
	switch b := e.bedOf(rule); {
	case rule.When == config.NoMovement:
		e.judgeStillness(rule)
	case b == nil:
	case rule.When == config.OutOfBed:
		e.judgeOutOfBed(rule, b)
	case rule.When == config.NotUp:
		e.judgeNotUp(rule, b)
	}
}

// judgeOutOfBed counts only an exit within the rule's hours, so that going to bed late raises nothing.
func (e *Engine) judgeOutOfBed(rule *check, b *bed.Bed) {
	out := e.now.At - b.Since
	switch {
	case b.State == bed.In:
		e.end(rule, Back)
	case !e.inHours(rule) && slices.ContainsFunc(e.people, func(p *person) bool { return p.present && !p.lies() }):
		e.end(rule, Seen)
		rule.habit.raisedAt = e.now.At // they are up for the day, so this exit raises nothing more
	case rule.incident != 0 || out < rule.hold || out > rule.hold+lateFor || rule.habit.raisedAt > max(b.Since, 0):
	case e.now.Wall.IsZero() || rule.During(e.now.Wall.Add(-out)):
		if e.open(rule, Event{Held: out}) {
			rule.habit.raisedAt = e.now.At
		}
	}
}

func (e *Engine) judgeNotUp(rule *check, b *bed.Bed) {
	h, wall := &rule.habit, e.now.Wall
	if b.State == bed.Out {
		if e.end(rule, Seen); e.now.At-b.Since >= upTime {
			h.wasUpAt = e.now.At
		}
	}
	if b.State != bed.In || rule.incident != 0 || wall.IsZero() || wall.Unix() == h.checked {
		return
	}
	h.checked = wall.Unix()
	due := rule.By.Last(wall)
	late := wall.Sub(due)
	wasUp := h.wasUpAt != 0 && e.now.At-h.wasUpAt < morning+late
	if late < lateFor && !wasUp && !due.Equal(h.day) && e.open(rule, Event{Held: e.now.At - b.Since}) {
		h.day = due
	}
}

func (e *Engine) judgeStillness(rule *check) {
	h := &rule.habit
	if !e.inHours(rule) {
		h.from = e.now.At
	}
	switch still := e.now.At - max(e.routine.movedAt, h.from); {
	case rule.incident != 0:
		if e.routine.stirred > rule.opened {
			e.end(rule, Moved)
		}
	case still >= rule.hold:
		e.open(rule, Event{Held: still})
	}
}

// Bed returns the state of the beds, which is empty while the camera does not see, and whether bed_exit has just been raised.
func (e *Engine) Bed() (state bed.State, exit bool) {
	if state, _ = e.routine.beds.State(); !e.routine.sees {
		state = ""
	}
	return state, slices.ContainsFunc(e.checks, func(rule *check) bool {
		b, at := e.bedOf(rule), rule.habit.raisedAt
		return rule.When == config.BedExit && at != 0 && b != nil && (b.State == bed.Edge || e.now.At-at < exitShown && (b.State == bed.Out || b.Since < at))
	})
}

// BedSince returns the moment at which the bed took on that state.
func (e *Engine) BedSince() time.Duration {
	_, since := e.routine.beds.State()
	return since
}

// covers reports whether a body that lies in a box is in the rule's zone, if it has one.
func (c *check) covers(box detect.Box) bool { return c.area == nil || c.area.Contains(box.Down(0.6)) }
