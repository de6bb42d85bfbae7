package recording

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mattn/go-sqlite3"

	"watchd/internal/datafile"
)

const (
	indexVersion = 1
	// page is how many rows are held at a time.
	page = 256
	// An exclusive lock keeps a second daemon out, and lets the log work on a network file system.
	indexOptions = "?_locking_mode=EXCLUSIVE&_sync=FULL&_busy_timeout=200"
)

// The index can be made again: its segments from the files, and its pins from the events. Times are Unix milliseconds.
// A segment is open until its row says all that its files do.
const schema = `
CREATE TABLE segments (
	id INTEGER PRIMARY KEY, camera TEXT NOT NULL, start INTEGER NOT NULL, finish INTEGER NOT NULL,
	open INTEGER NOT NULL DEFAULT 1, bytes INTEGER NOT NULL DEFAULT 0, grade INTEGER NOT NULL DEFAULT 0,
	header TEXT NOT NULL DEFAULT '{}', marks TEXT NOT NULL DEFAULT '[]', UNIQUE (camera, start));
CREATE INDEX by_grade ON segments (grade, start) WHERE NOT open;
CREATE INDEX still_open ON segments (id) WHERE open;
CREATE TABLE pins (event INTEGER PRIMARY KEY, camera TEXT NOT NULL, start INTEGER NOT NULL, finish INTEGER NOT NULL, grade INTEGER NOT NULL);
CREATE INDEX pins_by_time ON pins (camera, finish);
CREATE INDEX pins_by_grade ON pins (grade, finish);`

func isDamage(err error) bool {
	e, ok := errors.AsType[sqlite3.Error](err)
	return ok && (e.Code == sqlite3.ErrNotADB || e.Code == sqlite3.ErrCorrupt)
}

func (v *volume) openIndex() error {
	// SQLite would let other users read a new file.
	file, err := v.root.OpenFile(indexFile, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	v.index, err = file.Stat()
	path, pathErr := filepath.Abs(filepath.Join(v.folder, indexFile))
	if err = errors.Join(err, pathErr, file.Close()); err != nil {
		return err
	}
	v.db, _ = sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: path}).String()+indexOptions) // fails only for an unknown driver
	v.db.SetMaxOpenConns(1)
	var found, bytes int64
	if err := v.db.QueryRow("PRAGMA user_version").Scan(&found); err != nil {
		return err
	}
	if found > indexVersion {
		return fmt.Errorf("its index has format %d, and this watchd reads format %d; %w", found, indexVersion, datafile.ErrNewer)
	}
	if _, err = v.db.Exec("PRAGMA journal_mode=WAL"); err == nil && found == 0 {
		err = v.makeIndex()
	}
	if err == nil {
		err = v.db.QueryRow("SELECT coalesce(sum(bytes), 0) FROM segments").Scan(&bytes)
	}
	v.bytes.Store(bytes)
	return err
}

// makeIndex lists any segments that are there already as open, so that settle reads them.
func (v *volume) makeIndex() error {
	paths, _ := fs.Glob(v.root.FS(), "*/????-??-??/*"+videoSuffix) // the pattern is well formed
	return v.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec(schema + fmt.Sprintf("PRAGMA user_version = %d", indexVersion))
		for _, path := range paths {
			if k, ours := keyOf(path); ours && err == nil {
				_, err = tx.Exec("INSERT INTO segments (camera, start, finish) VALUES (?1, ?2, ?2)", k.camera, k.start)
			}
		}
		return err
	})
}

func (v *volume) transact(change func(*sql.Tx) error) error {
	tx, err := v.db.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // SQLite may have done so already
		return err
	}
	return tx.Commit()
}

// begin enters a segment that is about to be written. After a step of the clock its time may be taken, and it then moves on.
func (v *volume) begin(s *segment) error {
	for ; ; s.start++ {
		v.mu.Lock()
		_, taken := v.growing[s.key]
		v.mu.Unlock()
		if taken {
			continue
		}
		s.finish = s.start
		v.grow(*s)
		_, err := v.db.Exec("INSERT INTO segments (camera, start, finish) VALUES (?1, ?2, ?2)", s.camera, s.start)
		if err == nil {
			return nil
		}
		v.abandon(s.key)
		if e, ok := errors.AsType[sqlite3.Error](err); !ok || e.Code != sqlite3.ErrConstraint {
			return err
		}
	}
}

// grow says how far an open segment has got. That stays in memory, which spares the disk a write each second.
func (v *volume) grow(s segment) {
	s.marks = slices.Clone(s.marks)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.growing[s.key] = s
}

// abandon says that nothing more is written to a segment. If it is still open, settle will close it.
func (v *volume) abandon(k key) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.growing, k)
}

func (v *volume) growingNow() map[key]segment {
	v.mu.Lock()
	defer v.mu.Unlock()
	return maps.Clone(v.growing)
}

// complete closes a segment's row.
func (v *volume) complete(s segment) error {
	header, _ := json.Marshal(s.header) // plain values
	marks, _ := json.Marshal(append([]mark{}, s.marks...))
	return v.transact(func(tx *sql.Tx) error {
		result, err := tx.Exec("UPDATE segments SET open = 0, finish = ?, bytes = ?, header = ?, marks = ? WHERE camera = ? AND start = ? AND open",
			s.finish, s.bytes, string(header), string(marks), s.camera, s.start)
		if err != nil {
			return err
		}
		if changed, _ := result.RowsAffected(); changed > 0 { // SQLite always tells
			v.bytes.Add(s.bytes)
		}
		_, err = tx.Exec(regrade+" WHERE camera = ? AND start = ?", s.camera, s.start)
		return err
	})
}

// query returns a page of the segments that a condition selects, as their rows have them.
func (v *volume) query(condition string, args ...any) (found []segment, err error) {
	rows, err := v.db.Query(fmt.Sprintf("SELECT id, camera, start, finish, open, bytes, header, marks FROM segments WHERE %s LIMIT %d", condition, page), args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var s segment
		var header, marks []byte
		if err := rows.Scan(&s.id, &s.camera, &s.start, &s.finish, &s.open, &s.bytes, &header, &marks); err != nil {
			return nil, err
		}
		if err := errors.Join(json.Unmarshal(header, &s.header), json.Unmarshal(marks, &s.marks)); err != nil {
			return nil, err
		}
		found = append(found, s)
	}
	return found, rows.Err()
}

// order is how segments are gone through, as the end of a query. Its ?4 is the id of the last one so far.
type order string

const (
	byTime order = "ORDER BY start"
	// asWritten differs where the clock was set back, and keeps the two passes over one time apart.
	asWritten order = "AND +id > ?4 ORDER BY +id"
	// withPeople is byTime, without the segments that nobody is in.
	withPeople = "AND (open OR marks != '[]') " + byTime
)

// segments yields those of a camera that overlap a range. After an error it yields no more.
func (v *volume) segments(camera string, from, to time.Time, by order) iter.Seq2[segment, error] {
	return func(yield func(segment, error) bool) {
		after, until := from.UnixMilli(), to.Add(time.Millisecond-1).UnixMilli()
		last := segment{key: key{start: after - 2*longestSegment.Milliseconds()}}
		for earliest := last.start; ; {
			if by != asWritten {
				earliest = last.start
			}
			growing := v.growingNow()
			found, err := v.query("camera = ?1 AND start > ?5 AND start < ?3 AND (finish > ?2 OR open) "+string(by), camera, after, until, last.id, earliest)
			if err != nil {
				yield(segment{}, err)
			}
			for _, last = range found {
				s := last
				if now, ok := growing[s.key]; ok && s.open {
					s = now
					s.id = last.id
				}
				if s.finish > max(after, s.start) && !yield(s, nil) {
					return
				}
			}
			if len(found) < page {
				return
			}
		}
	}
}
