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
	"watchd/recognize"
	"watchd/watch"
)

// keptMoments is how many of the latest falls, and of other events, can be learned from, at about 100 kB each.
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

// momentPath keeps falls apart, so that no number of other events pushes one out.
func (l *Learning) momentPath(event int64, fall bool) string {
	folder := "events"
	if fall {
		folder = "falls"
	}
	return filepath.Join(l.dir, folder, strconv.FormatInt(event, 10))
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
	if m.action == watch.Fall {
		to = min(max(from-fallLeadIn, 0)+fallWindows, len(m.windows))
		from = max(to-fallWindows, 0)
	}
	kept := lesson{Lesson: Lesson{Camera: m.camera, Action: m.action, Event: m.event}, Takes: []rows{rowsOf(m.windows[from:to])}, Box: m.box}
	if err := l.saveMoment(&kept); err != nil {
		l.log.Warn("an event cannot be learned from: " + err.Error())
	}
	fall := m.action == watch.Fall
	events := numbered(filepath.Dir(l.momentPath(m.event, fall)))
	for _, old := range events[:max(len(events)-keptMoments, 0)] {
		_ = os.Remove(l.momentPath(old, fall)) // what is missed now goes next time
	}
}

func (l *Learning) saveMoment(m *lesson) error {
	return m.save(l.momentPath(m.Event, m.Action == watch.Fall))
}

// loadMoment returns an event's windows, as a lesson without a kind. Its earlier lesson, if any, has outlasted its own file.
func (l *Learning) loadMoment(event int64, earlier *lesson) (*lesson, error) {
	if earlier != nil {
		return &lesson{Lesson: Lesson{Camera: earlier.Camera, Action: earlier.Action, Event: event}, Takes: earlier.Takes, Box: earlier.Box}, nil
	}
	for _, fall := range []bool{true, false} {
		if m, err := loadLesson(l.momentPath(event, fall)); !errors.Is(err, fs.ErrNotExist) {
			return m, err
		}
	}
	return nil, because(ErrRefused, "there is nothing to learn from this event: only the last %d falls, and as many events that other actions raised, keep their windows", keptMoments)
}

// Mark makes a lesson of an event that the user found right or wrong. An earlier one gives way only
// once that has been done, unless it would go on silencing what the user has now found right.
func (l *Learning) Mark(ctx context.Context, event int64, right bool) (Lesson, error) {
	kind := kindWrong
	if right {
		kind = kindRight
	}
	var earlier *lesson
	for _, each := range l.current() {
		if each.marks(event) {
			earlier = each
		}
	}
	if earlier != nil && earlier.Kind == kind {
		return l.shown(earlier), nil
	}
	marked, err := l.loadMoment(event, earlier)
	if err != nil {
		return Lesson{}, err
	}
	c := l.withID(marked.Camera)
	if c == nil {
		return Lesson{}, because(ErrNotFound, "this event's camera is no longer configured")
	}
	if !right && marked.Action == recognize.Lie {
		return Lesson{}, because(ErrRefused, `watchd does not unlearn %q, because "down" depends on it; draw a rest zone or a mask instead`, recognize.Lie)
	}
	fresh := *marked
	fresh.Kind = kind
	made, err := c.add(ctx, &fresh)
	if err != nil && right && earlier != nil {
		_ = l.saveMoment(marked)       // so that it can be marked again, disk permitting
		_, _ = l.Undo(ctx, earlier.ID) // err says why nothing was learned
	}
	return made, err
}

func (l *lesson) marks(event int64) bool { return event != 0 && l.Event == event }
