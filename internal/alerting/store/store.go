// Package store keeps events and waiting alerts in SQLite, and each event's pictures in files
// beside it. Whatever a call has returned from survives a power cut.
package store

import (
	"database/sql"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"watchd/internal/datafile"

	"github.com/mattn/go-sqlite3"
)

// File is the database, in the state folder.
const File = "events.db"

// Store is safe for concurrent use.
type Store struct {
	path  string
	db    atomic.Pointer[db] // the file, or else the stand-in
	media *media
	names atomic.Pointer[names]
	clock steadyClock

	mu      sync.Mutex // held to save, and to change db
	standIn *db        // nil unless one was needed
	triedAt time.Time  // when the file was last tried
	checked bool       // the file has been searched for damage
}

// Open opens or makes the store in a folder, and refuses only one of a newer format. A damaged
// database is set aside. While the file cannot be used at all, Trouble says why, Save fails and
// tries it again, and the latest events that could be read are served from memory.
func Open(dir string, limits Limits) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err == nil {
		err = CheckFormat(dir)
	}
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, media: &media{dir: filepath.Join(dir, mediaFolder), limits: limits, worth: map[int64]worth{}}}
	s.SetNames(nil)
	s.media.scan()
	if err := s.connect(nil); errors.Is(err, datafile.ErrNewer) {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Trouble returns why the database's file is not in use, or nil.
func (s *Store) Trouble() error { return s.db.Load().trouble }

// Close closes the database.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.db.Load().close(), s.standIn.close())
}

func isDamage(err error) bool {
	e, ok := errors.AsType[sqlite3.Error](err)
	return ok && (e.Code == sqlite3.ErrNotADB || e.Code == sqlite3.ErrCorrupt)
}

func isFull(err error) bool {
	var e sqlite3.Error
	if errors.As(err, &e) {
		return e.Code == sqlite3.ErrFull || e.SystemErrno == syscall.ENOSPC || e.SystemErrno == syscall.EDQUOT
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// collect scans every row of a query. Beside an error it returns the rows before it.
func collect[T any](from *sql.DB, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := from.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var one T
		if err := scan(rows, &one); err != nil {
			return all, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

func scanValue[T any](rows *sql.Rows, into *T) error { return rows.Scan(into) }
