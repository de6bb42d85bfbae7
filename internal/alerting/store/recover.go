package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"watchd/internal/datafile"
)

const (
	// checkPatience bounds the search for damage at a start. What it misses in a large file, a write finds.
	checkPatience = 2 * time.Second
	// retryEvery is how often a file that could not be used is tried again.
	retryEvery = 5 * time.Second
	// salvaged is how many of the latest events are taken from a file that cannot be used, beside the open ones.
	salvaged = 5000
)

// connect puts the file to use, or else a stand-in. damage is what a write has found in it, if anything.
func (s *Store) connect(damage error) error {
	s.triedAt = time.Now()
	if damage == nil && !s.checked {
		damage = s.findDamage()
		s.checked = damage == nil
	}
	var d *db
	err := damage
	if damage == nil {
		if d, err = s.openMakingRoom(); isDamage(err) {
			damage = err
		}
	}
	if damage != nil {
		d, err = s.startAfresh(damage)
	}
	if err != nil {
		err = fmt.Errorf("cannot use %s: %w", s.path, err)
		d = s.standInFor(err)
	}
	s.noteUrgent(d.read)
	s.db.Store(d)
	return err
}

func (s *Store) findDamage() error {
	if info, err := os.Stat(s.path); err == nil && info.Size() == 0 && s.media.hasFiles() {
		return errors.New("it is empty")
	}
	file, whole := peek(s.path)
	defer file.Close()
	if !whole {
		return nil // without its log, a sound file may look damaged
	}
	ctx, cancel := context.WithTimeout(context.Background(), checkPatience)
	defer cancel()
	var verdict string
	switch err := file.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); {
	case isDamage(err):
		return err
	case err == nil && verdict != "ok":
		return errors.New(verdict)
	}
	return nil
}

func (s *Store) openMakingRoom() (*db, error) {
	d, err := openFile(s.path, false)
	if isFull(err) {
		file, _ := peek(s.path)
		s.noteUrgent(file)
		_ = file.Close() // it has only read
		s.media.rescueDatabase()
		d, err = openFile(s.path, false)
	}
	if isFull(err) {
		d, err = openFile(s.path, true)
	}
	return d, err
}

// startAfresh sets the damaged file aside, and makes a new one with what can still be read of it.
func (s *Store) startAfresh(damage error) (*db, error) {
	aside, err := datafile.SetAside(s.path, "-wal", "-shm")
	if err != nil {
		s.checked = false
		return nil, errors.Join(&datafile.DamageError{Path: s.path, Cause: damage}, err)
	}
	s.checked = true
	d, err := s.openMakingRoom()
	if err == nil {
		s.salvage(aside, d)
	}
	return d, err
}

// standInFor returns a database in memory, which answers queries and refuses writes with trouble.
func (s *Store) standInFor(trouble error) *db {
	if s.standIn == nil {
		memory := pool(":memory:", 1)
		s.standIn = &db{write: memory, read: memory}
		_ = migrate(memory) // the queries would say what is wrong
		s.salvage(s.path, s.standIn)
	}
	return &db{write: s.standIn.write, read: s.standIn.read, trouble: trouble}
}

// salvage copies what it can read of a file in any format: incidents, days, the log, pauses, the alerts that wait, and the latest events.
func (s *Store) salvage(path string, into *db) {
	file, _ := peek(path)
	defer file.Close()
	c := Changes{Events: map[int64]Event{}, Incidents: map[int64]Incident{}, Settings: map[string]string{}}
	for _, choice := range []string{"WHERE open", fmt.Sprint("ORDER BY id DESC LIMIT ", salvaged)} {
		events, _ := collect(file, s.scanEvent, "SELECT json FROM events "+choice)
		for _, e := range events {
			c.Events[e.ID] = e
		}
		incidents, _ := collect(file, scanJSON[Incident], "SELECT json FROM incidents "+choice)
		for _, i := range incidents {
			c.Incidents[i.ID] = i
		}
	}
	c.Log, _ = collect(file, scanJSON[Entry], "SELECT json FROM log ORDER BY id DESC LIMIT ?", salvaged)
	slices.Reverse(c.Log)
	c.Days = allDays(file)
	c.Posted, _ = outbox(file)
	settings, _ := collect(file, func(rows *sql.Rows, s *[2]string) error { return rows.Scan(&s[0], &s[1]) }, "SELECT key, value FROM settings")
	for _, setting := range settings {
		c.Settings[setting[0]] = setting[1]
	}
	_ = into.transact(c.apply) // it is all that can be done
}
