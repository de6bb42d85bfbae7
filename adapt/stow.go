package adapt

import (
	"os"
	"slices"

	"watchd/recognize"
)

// Stow moves the kept stretches, up to a megabyte for each action, out of memory and into a file
// in dir. They come back by themselves when needed, so call it again after each use of the learner.
// The file has no name, and is held from the first call until Close. After an error, the rest stay in memory.
func (l *Learner) Stow(dir string) error {
	m, room := &l.memory, longestStretch*len(l.base.Mean)
	if err := m.openStore(dir); err != nil {
		return err
	}
	for i := range m.Stretches {
		s := &m.Stretches[i]
		if s.Rows == nil || len(s.Rows) > room {
			continue
		}
		if s.centre == nil {
			s.centre = centreOf(l.base, l.base.Unpack(s.Rows))
		}
		if s.stowed == 0 {
			s.place = int64(i * room)
			if _, err := m.store.WriteAt(s.Rows, s.place); err != nil {
				return err
			}
		}
		s.Rows, s.stowed = nil, len(s.Rows)
	}
	return nil
}

// Close frees the file that Stow made, if any, and so loses what is stowed.
func (l *Learner) Close() {
	_ = l.memory.store.Close() // nothing in it is wanted
	l.memory.store = nil
}

func (m *memory) openStore(dir string) (err error) {
	if m.store != nil {
		return nil
	}
	if m.store, err = os.CreateTemp(dir, ".sample"); err != nil {
		return err
	}
	return os.Remove(m.store.Name())
}

// recall brings back the stretches that were stowed, and forgets any that cannot be read.
func (m *memory) recall() {
	for i := range m.Stretches {
		if s := &m.Stretches[i]; s.Rows == nil {
			rows := make(recognize.Packed, s.stowed)
			if _, err := m.store.ReadAt(rows, s.place); err == nil {
				s.Rows = rows
			}
		}
	}
	m.drop(func(s stretch) bool { return s.Rows == nil })
}

// drop removes stretches once they are recalled. The rest then move, and so must be stowed anew.
func (m *memory) drop(unwanted func(stretch) bool) {
	if slices.ContainsFunc(m.Stretches, unwanted) {
		m.Stretches = slices.DeleteFunc(m.Stretches, unwanted)
		for i := range m.Stretches {
			m.Stretches[i].stowed = 0
		}
	}
}
