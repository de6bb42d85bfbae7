package learning

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"watchd/detect"
	"watchd/flow"
	"watchd/internal/datafile"
)

const (
	// mostActionLessons and mostMarks for each camera keep its lessons under 200 MB, and a rebuild within seconds.
	mostActionLessons, mostMarks = 32, 200
	// leastUsual stretches tell a new action from the room that it was done in.
	leastUsual = 8
)

// The kinds of lesson.
const (
	kindAction = "action"
	kindRight  = "right"
	kindWrong  = "wrong"
)

// Lesson is something that the user taught, as the API shows it.
type Lesson struct {
	ID      int64     `json:"id"`
	Camera  string    `json:"camera"`
	Time    time.Time `json:"time"`
	Kind    string    `json:"kind"`
	Action  string    `json:"action"`
	Windows int       `json:"windows"`
	// Event is the id of the event that was marked.
	Event int64 `json:"event,omitempty"`
}

// lesson holds descriptors as package flow made them, so that it outlives any model. Its Camera is an ID.
type lesson struct {
	Lesson
	Takes []rows
	// Usual is what the camera had seen of other actions, in a lesson on one that the base model lacks.
	Usual []rows
	// Box is where a marked event happened.
	Box detect.Box
}

func (l *Learning) lessonPath(id int64) string {
	return filepath.Join(l.dir, "lessons", strconv.FormatInt(id, 10))
}

func (l *lesson) save(path string) error {
	data, err := datafile.Lesson.Encode(l)
	if err != nil {
		return err
	}
	return write(path, data)
}

func loadLesson(path string) (*lesson, error) {
	data, err := datafile.Read(path)
	if err != nil {
		return nil, err
	}
	l := &lesson{}
	return l, datafile.Lesson.Decode(data, l)
}

// numbered returns the numbers that name a folder's files, in order.
func numbered(dir string) (numbers []int64) {
	files, _ := os.ReadDir(dir) // it is made with its first file
	for _, file := range files {
		if n, err := strconv.ParseInt(file.Name(), 10, 64); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func (l *Learning) loadLessons() {
	var all, lessons []*lesson
	for _, id := range numbered(filepath.Dir(l.lessonPath(0))) {
		if loaded, err := loadLesson(l.lessonPath(id)); err != nil {
			l.log.Error("going on without the lesson " + l.lessonPath(id) + ": " + err.Error())
		} else {
			lessons = with(lessons, loaded)
			all = append(all, loaded)
		}
	}
	l.removeReplaced(all, lessons) // a power cut may have left them
	l.setLessons(lessons)
}

// with returns the lessons and one more, which replaces any on the same event.
func with(lessons []*lesson, fresh *lesson) []*lesson {
	return append(slices.DeleteFunc(slices.Clone(lessons), func(old *lesson) bool { return old.marks(fresh.Event) }), fresh)
}

func (l *Learning) removeReplaced(before, now []*lesson) {
	for _, old := range before {
		if !slices.Contains(now, old) {
			_ = os.Remove(l.lessonPath(old.ID)) // the next start tries again
		}
	}
}

func (l *Learning) setLessons(lessons []*lesson) { l.lessons.Store(&lessons) }
func (l *Learning) current() []*lesson           { return *l.lessons.Load() }

// Lessons returns all cameras' lessons, newest first.
func (l *Learning) Lessons() []Lesson {
	list := []Lesson{}
	for _, each := range slices.Backward(l.current()) {
		list = append(list, l.shown(each))
	}
	return list
}

// shown returns a lesson under the name that its camera has now. One whose camera is gone
// goes by its ID, which must not be taken for a camera that has since got that name.
func (l *Learning) shown(stored *lesson) Lesson {
	shown := stored.Lesson
	if c := l.withID(shown.Camera); c != nil {
		shown.Camera = c.name()
	} else if _, err := l.Camera(shown.Camera); err == nil {
		shown.Camera += " (removed)"
	}
	return shown
}

// lessonsAmong returns the lessons that shape the camera's model: its own, and those of the cameras that it learns from.
func (c *Camera) lessonsAmong(lessons []*lesson) []*lesson {
	ids := []string{c.id}
	for i := 0; i < len(ids); i++ {
		if camera := c.all.withID(ids[i]); camera != nil {
			ids = append(ids, slices.DeleteFunc(slices.Clone(camera.sources), func(s string) bool { return slices.Contains(ids, s) })...)
		}
	}
	return slices.DeleteFunc(slices.Clone(lessons), func(l *lesson) bool {
		// A false alert belongs to one view, and must not cost another camera a true one.
		return !slices.Contains(ids, l.Camera) || l.isFalseFall() || l.Kind == kindWrong && l.Camera != c.id
	})
}

// add learns a new lesson, and keeps it if the guard passes.
func (c *Camera) add(ctx context.Context, fresh *lesson) (Lesson, error) {
	l := c.all
	defer l.lock()()
	// Ids are times, so that one is not used again after an undo.
	fresh.ID, fresh.Camera, fresh.Time = time.Now().UnixMilli(), c.id, time.Now().Truncate(time.Second)
	for _, take := range fresh.Takes {
		fresh.Windows += len(take) - flow.T + 1
	}
	own, most := 0, mostMarks
	if fresh.Kind == kindAction {
		most = mostActionLessons
	}
	for _, old := range l.current() {
		if fresh.ID = max(fresh.ID, old.ID+1); old.Camera == fresh.Camera && !old.marks(fresh.Event) && (old.Kind == kindAction) == (fresh.Kind == kindAction) {
			own++
		}
	}
	if own >= most {
		return Lesson{}, because(ErrRefused, "%s has %d lessons of this kind, which is the limit; undo some first", c.name(), own)
	}
	if fresh.Kind == kindAction && c.settings.Base.Class(fresh.Action) < 0 {
		if fresh.Usual = c.usual(fresh.Action); len(fresh.Usual) < leastUsual {
			return Lesson{}, because(ErrRefused, "%s has seen too little else to tell %q from; walk about, sit and stand in view for half a minute, and send the same takes again", c.name(), fresh.Action)
		}
	}
	lessons := with(l.current(), fresh)
	if c.inputs(lessons) == c.inputs(l.current()) {
		return l.shown(fresh), l.keep(lessons)
	}
	model, err := c.teach(ctx, lessons)
	if err == nil {
		err = l.keep(lessons)
	}
	if err != nil {
		return Lesson{}, err
	}
	return l.shown(fresh), c.publish(model, "lesson", taughtLayer)
}

// keep saves the last of the lessons, and makes them the current ones.
func (l *Learning) keep(lessons []*lesson) error {
	fresh := lessons[len(lessons)-1]
	err := fresh.save(l.lessonPath(fresh.ID))
	if err == nil {
		l.removeReplaced(l.current(), lessons)
		l.setLessons(lessons)
	}
	return err
}

// Undo removes a lesson, and builds its camera's model again without it.
func (l *Learning) Undo(ctx context.Context, id int64) (Lesson, error) {
	defer l.lock()()
	i := slices.IndexFunc(l.current(), func(each *lesson) bool { return each.ID == id })
	if i < 0 {
		return Lesson{}, because(ErrNotFound, "there is no lesson %d", id)
	}
	gone := l.current()[i]
	if err := os.Remove(l.lessonPath(id)); err != nil {
		return Lesson{}, err
	}
	l.setLessons(slices.Delete(slices.Clone(l.current()), i, i+1))
	if c := l.withID(gone.Camera); c != nil && !gone.isFalseFall() { // it may have left the configuration
		return l.shown(gone), c.rebuild(context.WithoutCancel(ctx), "undo")
	}
	return l.shown(gone), nil
}
