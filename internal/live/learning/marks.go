package learning

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"watchd/detect"
	"watchd/flow"
	"watchd/internal/falls"
	"watchd/recognize"
)

// keptMoments is how many of the latest events can be learned from, at about 100 kB each.
const keptMoments = 500

// A fall keeps fallWindows, from fallLeadIn before it shows: enough to tell it from another.
const fallWindows, fallLeadIn = 20, 4

// moment is the windows that led to an event.
type moment struct {
	event          int64
	camera, action string
	box            detect.Box
	model          *recognize.Model
	windows        []flow.Window
}

func (l *Learning) momentPath(event int64) string {
	return filepath.Join(l.dir, "events", strconv.FormatInt(event, 10))
}

// Remember keeps the windows behind an event that was just raised, so that it can be marked. It never waits.
func (l *Learning) Remember(event int64, cameraID string, track int, action string, box detect.Box) {
	c := l.withID(cameraID)
	if c == nil || c.Model().Class(action) < 0 {
		return
	}
	select {
	case l.moments <- moment{event, cameraID, action, box, c.Model(), c.trails.of(track)}:
	default:
	}
}

// culprits returns the run of windows in which a model sees an action most.
func culprits(m *recognize.Model, windows []flow.Window, action string) (from, to int) {
	probabilities := make([]float64, len(windows))
	for i := range windows {
		probabilities[i] = m.Probability(m.Score(nil, &windows[i]), m.Class(action))
	}
	peak := slices.Max(probabilities)
	from, to = slices.IndexFunc(probabilities, func(p float64) bool { return p >= peak/2 }), len(windows)
	for probabilities[to-1] < peak/2 {
		to--
	}
	return from, to
}

func (l *Learning) keepMoment(m moment) {
	if len(m.windows) == 0 {
		return
	}
	from, to := culprits(m.model, m.windows, m.action)
	if m.action == falls.Fall {
		to = min(max(from-fallLeadIn, 0)+fallWindows, len(m.windows))
		from = max(to-fallWindows, 0)
	}
	kept := lesson{Lesson: Lesson{Camera: m.camera, Action: m.action, Event: m.event}, Takes: []rows{rowsOf(m.windows[from:to])}, Box: m.box}
	if err := kept.save(l.momentPath(m.event)); err != nil {
		l.log.Warn("an event cannot be learned from: " + err.Error())
	}
	events := numbered(filepath.Dir(l.momentPath(m.event)))
	for _, old := range events[:max(len(events)-keptMoments, 0)] {
		_ = os.Remove(l.momentPath(old)) // what is missed now goes next time
	}
}

// Mark makes a lesson of an event that the user found right or wrong, in place of any earlier one.
func (l *Learning) Mark(ctx context.Context, event int64, right bool) (Lesson, error) {
	for _, earlier := range l.Lessons() {
		if earlier.Event == event && event != 0 {
			if _, err := l.Undo(ctx, earlier.ID); err != nil {
				return Lesson{}, err
			}
		}
	}
	marked, err := loadLesson(l.momentPath(event))
	if errors.Is(err, fs.ErrNotExist) {
		return Lesson{}, because(ErrRefused, "there is nothing to learn from this event: only the last %d that an action raised keep their windows", keptMoments)
	} else if err != nil {
		return Lesson{}, err
	}
	c := l.withID(marked.Camera)
	if c == nil {
		return Lesson{}, because(ErrNotFound, "this event's camera is no longer configured")
	}
	if marked.Kind = kindWrong; right {
		marked.Kind = kindRight
	} else if marked.Action == recognize.Lie {
		return Lesson{}, because(ErrRefused, `watchd does not unlearn %q, because "down" depends on it; draw a rest zone or a mask instead`, recognize.Lie)
	}
	return c.add(ctx, marked)
}
