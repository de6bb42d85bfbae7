package store

import (
	"database/sql"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxEvents bounds the database, at about 1 GB.
	maxEvents = 2_000_000
	// expireBatch is how many events are deleted at a time, so that a new one never waits long.
	expireBatch = 500
	// rescueBytes is freed when a write finds the disk full: room for thousands of events.
	rescueBytes = 32 << 20
	// reserveBytes are held in a file that is given up to save events when something else has filled the disk.
	reserveBytes, reserveFile = 4 << 20, "reserve"
	// lowFor is how long a shortage is still reported, since dropping clips hides it at once.
	lowFor = time.Hour
)

// clockSet is earlier than any event whose box knew the date.
var clockSet = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// Limits say how much is kept.
type Limits struct {
	// Age is for events. Records, if it is longer, is for incidents, the events of confirmed falls, the log and coverage.
	Age, Records time.Duration
	// MaxBytes is the most for events' files, and MinFree what they must leave of the disk.
	MaxBytes, MinFree int64
}

// Usage is the room that events' files take.
type Usage struct {
	Bytes    int64 `json:"bytes"`
	MaxBytes int64 `json:"max_bytes"`
	Free     int64 `json:"free_bytes"`
	// Low says that the disk has run short of late, whatever filled it.
	Low bool `json:"low"`
}

// Usage drops what there is no room for, and returns what is left.
func (s *Store) Usage() Usage {
	m := s.media
	m.makeRoom()
	m.keepReserve()
	m.mu.Lock()
	defer m.mu.Unlock()
	return Usage{m.total, m.limits.MaxBytes, m.free(), time.Since(m.lastLow) < lowFor}
}

func (m *media) free() int64 {
	var disk unix.Statfs_t
	if unix.Statfs(m.dir, &disk) != nil || disk.Blocks == 0 { // some network file systems do not tell
		return math.MaxInt64
	}
	return int64(disk.Bavail) * disk.Bsize
}

func (m *media) makeRoom() {
	m.mu.Lock()
	defer m.mu.Unlock()
	short := m.limits.MinFree - m.free()
	if short > 0 {
		m.lastLow = time.Now()
	}
	m.drop(max(short, m.total-m.limits.MaxBytes))
}

func (m *media) keepReserve() {
	path := filepath.Join(m.dir, reserveFile)
	if _, err := os.Stat(path); err != nil && m.free() > 2*reserveBytes {
		filler := make([]byte, reserveBytes)
		_, _ = rand.NewChaCha8([32]byte{}).Read(filler) // zeros would take no room where files are compressed
		_ = os.WriteFile(path, filler, 0o600)           // a part of it helps too
	}
}

// rescueDatabase makes room for events, which matter more than pictures.
func (m *media) rescueDatabase() {
	_ = os.Remove(filepath.Join(m.dir, reserveFile)) // it may be spent already
	m.rescue()
}

func (m *media) rescue() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastLow = time.Now()
	m.drop(rescueBytes)
}

// worth says in which order events lose their files.
type worth int

const (
	routine worth = iota
	urgent
	confirmed
)

// drop frees some bytes, oldest first: routine events' clips, then their snapshots, and only then
// those of urgent events, with confirmed falls last. The newest clip and snapshot of each sort stay, since someone may be about to look at them.
func (m *media) drop(bytes int64) {
	goal := m.total - max(bytes, 0)
	for sort := routine; sort <= confirmed; sort++ {
		for _, kind := range []Kind{Clip, Snapshot} {
			if m.total <= goal {
				return
			}
			ids := slices.DeleteFunc(slices.Clone(m.ids[kind]), func(id int64) bool { return m.worth[id] != sort })
			for ; m.total > goal && len(ids) > 1; ids = ids[1:] {
				if m.remove(ids[0], kind); kind == Clip {
					m.remove(ids[0], Boxes)
				}
			}
		}
	}
}

// protect marks events as urgent.
func (m *media) protect(ids ...int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range ids {
		m.worth[id] = max(m.worth[id], urgent)
	}
}

// confirm says whether urgent events belong to a confirmed fall.
func (m *media) confirm(is bool, ids ...int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range ids {
		if m.worth[id] = urgent; is {
			m.worth[id] = confirmed
		}
	}
}

// urgentKinds selects the kinds whose latest event is urgent, so that not every event has to be read.
const urgentKinds = "(SELECT kind FROM kinds WHERE (SELECT json ->> 'urgent' FROM events WHERE events.kind = kinds.kind ORDER BY time DESC LIMIT 1))"

func (s *Store) noteUrgent(from *sql.DB) {
	ids, _ := collect(from, scanValue[int64], "SELECT id FROM events WHERE kind IN "+urgentKinds) // what cannot be read cannot be shown either
	s.media.protect(ids...)
	ids, _ = collect(from, scanValue[int64], "SELECT * FROM "+confirmedEvents)
	s.media.confirm(true, ids...)
}

// Expire deletes some of the events that are too old or too many, with their files, and reports
// whether more may remain. An open event stays, and an urgent one goes only by age.
// One from a clock that was not set is aged by its
// id, which is no less than the time, in milliseconds, of the event before it.
func (s *Store) Expire(now time.Time) (more bool, err error) {
	if s.Trouble() != nil {
		return false, nil //nolint:nilerr // the trouble is reported already, and there is nothing to delete from
	}
	oldest := now.Add(-s.media.limits.Age).UnixMilli()
	if err := s.expireRecords(now.Add(-max(s.media.limits.Age, s.media.limits.Records))); err != nil {
		return false, err
	}
	var surplus int64
	if err := s.db.Load().read.QueryRow("SELECT count(*) - ? FROM events", maxEvents).Scan(&surplus); err != nil {
		return false, err
	}
	choice, args := "INDEXED BY by_time WHERE time < ?1 AND (time > ?2 OR id < ?1) AND NOT open AND id NOT IN "+confirmedEvents+" LIMIT ?3", []any{oldest, clockSet.UnixMilli(), expireBatch}
	if surplus > 0 {
		choice, args = "WHERE NOT open AND kind NOT IN "+urgentKinds+" ORDER BY id LIMIT ?", []any{expireBatch}
	}
	ids, err := collect(s.db.Load().write, scanValue[int64], "DELETE FROM events WHERE id IN (SELECT id FROM events "+choice+") RETURNING id", args...)
	if err != nil {
		return false, err
	}
	_, err = s.db.Load().write.Exec("DELETE FROM activity WHERE slot < ?", oldest/1000)
	for _, id := range ids {
		s.media.mu.Lock()
		for _, kind := range kinds {
			s.media.remove(id, kind)
		}
		delete(s.media.worth, id)
		s.media.mu.Unlock()
	}
	if more = len(ids) == expireBatch; !more {
		s.expireStrays(oldest)
	}
	return more, err
}

// expireRecords keeps what a clock that was not set has written, since its age is unknown.
func (s *Store) expireRecords(oldest time.Time) (err error) {
	for _, query := range []string{
		"DELETE FROM incidents WHERE time BETWEEN ? AND ? AND NOT open",
		"DELETE FROM days WHERE time BETWEEN ? AND ?",
		"DELETE FROM log WHERE time BETWEEN ? AND ?",
		"DELETE FROM coverage WHERE until BETWEEN ? AND ?",
	} {
		if err == nil {
			_, err = s.db.Load().write.Exec(query, clockSet.UnixMilli(), oldest.UnixMilli())
		}
	}
	return err
}

// expireStrays deletes old files that have no event, as a power cut or a restore can leave.
func (s *Store) expireStrays(oldest int64) {
	m := s.media
	for _, kind := range kinds {
		m.mu.Lock()
		n, _ := slices.BinarySearch(m.ids[kind], oldest)
		old := slices.Clone(m.ids[kind][:n])
		m.mu.Unlock()
		for _, id := range old {
			if _, err := s.Event(id); errors.Is(err, ErrNoEvent) {
				m.mu.Lock()
				m.remove(id, kind)
				m.mu.Unlock()
			}
		}
	}
}

// SetLimits changes how much is kept. It must not overlap with Expire.
func (s *Store) SetLimits(limits Limits) {
	s.media.mu.Lock()
	defer s.media.mu.Unlock()
	s.media.limits = limits
}
