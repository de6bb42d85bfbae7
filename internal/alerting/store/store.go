// Package store keeps events and waiting alerts in SQLite, and each event's pictures in files
// beside it. Whatever a call has returned from survives a power cut.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

// File is the database, in the state folder.
const File = "events.db"

// readers is how many queries may run at once. They never hold up a write.
const readers = 4

// Store is safe for concurrent use.
type Store struct {
	write, read *sql.DB
	media       *media
	names       atomic.Pointer[names]
}

// Open opens or makes the store in a folder.
func Open(dir string, limits Limits) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err != nil {
		return nil, err
	}
	const options = "_busy_timeout=2000&_synchronous=FULL"
	s := &Store{media: &media{dir: filepath.Join(dir, mediaFolder), limits: limits}}
	s.SetNames(nil)
	s.write, _ = sql.Open("sqlite3", address(path, options+"&_txlock=immediate")) // fails only for an unknown driver
	s.read, _ = sql.Open("sqlite3", address(path, options+"&_query_only=true"))
	s.write.SetMaxOpenConns(1)
	s.read.SetMaxOpenConns(readers)
	if err = s.prepare(path); isFull(err) && s.media.scan() == nil {
		s.media.rescueDatabase()
		err = s.prepare(path)
	}
	if isFull(err) {
		// One connection that has the database to itself keeps the log's index in memory, and so needs no room at all.
		_ = s.Close() // nothing was written
		s.write, _ = sql.Open("sqlite3", address(path, options+"&_locking_mode=EXCLUSIVE"))
		s.write.SetMaxOpenConns(1)
		s.read = s.write
		err = s.prepare(path)
	}
	if err == nil {
		err = s.media.scan()
	}
	if e := (sqlite3.Error{}); errors.As(err, &e) && (e.Code == sqlite3.ErrNotADB || e.Code == sqlite3.ErrCorrupt) {
		err = fmt.Errorf("%w; restore it, or move it away to start without the old events", err)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	return s, nil
}

func (s *Store) prepare(path string) error {
	// SQLite would let other users read a new file.
	file, err := os.OpenFile(path, os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	found := 0
	if err := errors.Join(file.Close(), s.write.QueryRow("PRAGMA user_version").Scan(&found)); err != nil {
		return err
	}
	if err := refuseNewer(found); err != nil {
		return err
	}
	if _, err := s.write.Exec("PRAGMA journal_mode=WAL"); err != nil || found == version {
		return err
	}
	return migrate(s.write)
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.read.Close(), s.write.Close()) }

func (s *Store) transact(do func(*sql.Tx) error) error {
	tx, err := s.write.Begin()
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // SQLite has often done so itself
		return err
	}
	return tx.Commit()
}

func isFull(err error) bool {
	var e sqlite3.Error
	if errors.As(err, &e) {
		return e.Code == sqlite3.ErrFull || e.SystemErrno == syscall.ENOSPC || e.SystemErrno == syscall.EDQUOT
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// collect scans every row of a query.
func collect[T any](db *sql.DB, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var one T
		if err := scan(rows, &one); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

func scanValue[T any](rows *sql.Rows, into *T) error { return rows.Scan(into) }
