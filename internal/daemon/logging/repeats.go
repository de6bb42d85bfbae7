package logging

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap/zapcore"
)

const (
	// tick is how often a spell is looked at.
	tick = time.Minute
	// quietAfter ends a spell. It is longer than any wait between two tries.
	quietAfter = 5 * time.Minute
	// The wait until a spell's next counts grows tenfold from one tick, up to longestWait.
	longestWait = time.Hour
	// maxLines is how many different lines a spell tells apart. Any more share one count.
	maxLines = 100
)

// incidental matches what differs between two tries that fail in the same way: a port, a wait, the name of an unfinished file.
var incidental = regexp.MustCompile(`:\d{4,5}\b|\d+ s\b|/\.\S+\d{6,}`)

// folder is the core that counts repeats in place of writing them.
type folder struct {
	*repeats
	fields []zapcore.Field
}

func (f folder) With(fields []zapcore.Field) zapcore.Core {
	return folder{f.repeats, slices.Concat(f.fields, fields)}
}

func (f folder) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if f.Enabled(entry.Level) {
		return checked.AddCore(entry, f)
	}
	return checked
}

func (f folder) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	return f.write(line{Entry: entry, fields: slices.Concat(f.fields, fields)})
}

// repeats is shared by all the loggers that come from one.
type repeats struct {
	zapcore.Core

	mu     sync.Mutex
	spells map[string]*spell // by the logger's name
	order  int
}

// spell is a time of trouble for one name. It starts with a fault. Good news is counted
// in it too, or a camera that comes and goes would fill the log with its returns.
type spell struct {
	lines     map[string]*line
	last, due time.Time // of the last line, and for the next counts
	wait      time.Duration
}

// line is the latest of those that are alike, and how many have not been written.
type line struct {
	zapcore.Entry
	fields      []zapcore.Field
	held, order int
}

func (l line) key() string {
	fields := zapcore.NewMapObjectEncoder()
	for _, field := range l.fields {
		field.AddTo(fields)
	}
	return fmt.Sprint(l.Level, incidental.ReplaceAllString(l.Message+" "+fmt.Sprint(fields.Fields), "#"))
}

func (r *repeats) write(l line) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.spells[l.LoggerName]
	// News without a name, such as an event, is no answer to a fault.
	news := l.Level < zapcore.WarnLevel && (s == nil || l.LoggerName == "")
	if news || r.Enabled(zapcore.DebugLevel) {
		return r.Write(l.Entry, l.fields)
	}
	if s == nil {
		s = &spell{lines: map[string]*line{}, due: l.Time.Add(tick), wait: tick}
		r.spells[l.LoggerName] = s
		time.AfterFunc(tick, func() { r.look(l.LoggerName) })
	}
	r.order++
	s.last, l.order = l.Time, r.order
	key := l.key()
	if s.lines[key] == nil && len(s.lines) >= maxLines {
		key, l.Message = "", "too many different lines, such as: "+l.Message
	}
	before := s.lines[key]
	if s.lines[key] = &l; before != nil {
		l.held = before.held + 1
		return nil
	}
	r.flush(s) // what came before this line goes before it
	return r.Write(l.Entry, l.fields)
}

// look writes a spell's counts when they are due, and ends it once it is quiet.
func (r *repeats) look(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, now := r.spells[name], time.Now()
	if now.Sub(s.last) >= quietAfter {
		r.flush(s)
		delete(r.spells, name)
		return
	}
	if !now.Before(s.due) {
		r.flush(s)
		s.wait = min(10*s.wait, longestWait)
		s.due = now.Add(s.wait)
		// Lines that have stopped make room, in a spell that never ends.
		maps.DeleteFunc(s.lines, func(_ string, l *line) bool { return now.Sub(l.Time) >= longestWait })
	}
	time.AfterFunc(tick, func() { r.look(name) })
}

// flush writes the counts in the order of their last lines, so that the last says how things stand.
func (r *repeats) flush(s *spell) {
	for _, l := range slices.SortedFunc(maps.Values(s.lines), func(a, b *line) int { return a.order - b.order }) {
		if l.held == 0 {
			continue
		}
		entry, times := l.Entry, fmt.Sprintf("%d more times, the last", l.held)
		if l.held == 1 {
			times = "once more,"
		}
		entry.Message += fmt.Sprintf(" (%s at %s)", times, l.Time.Format(time.TimeOnly))
		entry.Time, l.held = time.Now(), 0
		_ = r.Write(entry, l.fields) // there is nowhere to tell of a log that fails
	}
}

// Sync writes every count that is held.
func (r *repeats) Sync() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(r.spells)) {
		r.flush(r.spells[name])
	}
	return nil
}
