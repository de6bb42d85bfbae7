package store

import (
	"database/sql"
	"errors"
	"time"
)

// Letter is one alert that waits for one receiver.
type Letter struct {
	Receiver, ID string
	JSON         []byte
}

// Changes are saved all together or not at all, so that no event is stored without its alerts.
type Changes struct {
	// Events are added, or replace those with their ids.
	Events map[int64]Event
	// Incidents are too.
	Incidents map[int64]Incident
	// Posted letters join the outbox, and then Delivered ones leave it.
	Posted, Delivered []Letter
	// Settings are small values to remember. An empty one is forgotten.
	Settings map[string]string
	// Days replace those of their rooms and dates.
	Days []Day
	// Activity, Coverage and Log are added to what is stored.
	Activity []Activity
	Coverage []Coverage
	Log      []Entry
}

// Empty reports whether there is nothing to save.
func (c *Changes) Empty() bool {
	return len(c.Events)+len(c.Days)+len(c.Incidents)+len(c.Coverage)+len(c.Log)+len(c.Posted)+len(c.Delivered)+len(c.Settings)+len(c.Activity) == 0
}

// Save makes changes last. On a full disk it gives up old clips to do so, and it replaces a damaged database.
func (s *Store) Save(c Changes) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range c.Events {
		if e.Urgent {
			s.media.protect(e.ID)
		}
	}
	for _, i := range c.Incidents {
		s.media.confirm(i.Confirmed(), i.Events...)
	}
	if s.Trouble() != nil && time.Since(s.triedAt) >= retryEvery {
		_ = s.connect(nil) // the write says how it went
	}
	err := s.transact(c.apply)
	switch {
	case err == nil || s.Trouble() != nil:
		return err
	case isFull(err):
		s.media.rescueDatabase()
	case isDamage(err):
		_ = s.db.Load().close() // it is of no more use
		_ = s.connect(err)
	default:
		return err
	}
	return s.transact(c.apply)
}

func (s *Store) transact(do func(*sql.Tx) error) error { return s.db.Load().transact(do) }

func (c *Changes) apply(tx *sql.Tx) (err error) {
	exec := func(query string, args ...any) {
		if err == nil { // after a failure SQLite may have left the transaction
			_, err = tx.Exec(query, args...)
		}
	}
	for _, e := range c.Events {
		if err := putEvent(tx, e); err != nil {
			return err
		}
	}
	for _, i := range c.Incidents {
		exec("INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?)", i.ID, i.Time.UnixMilli(), i.Open, i.Confirmed(), asJSON(i))
	}
	for _, e := range c.Log {
		exec("INSERT INTO log (time, json) VALUES (?, ?)", e.Time.UnixMilli(), asJSON(e))
	}
	for _, r := range c.Coverage {
		exec(`INSERT INTO coverage VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET name = excluded.name, until = excluded.until,
			watched = watched + excluded.watched, paused = paused + excluded.paused, pauses = pauses + excluded.pauses`,
			r.Until.Format(time.DateOnly), r.RoomID, r.Room, r.Since.UnixMilli(), r.Until.UnixMilli(), r.Watched, r.Paused, r.Pauses)
	}
	for _, d := range c.Days {
		exec("INSERT OR REPLACE INTO days VALUES (?, ?, ?, ?)", d.RoomID, d.Day, 1000*d.Last, asJSON(d.Record))
	}
	for _, l := range c.Posted {
		exec("INSERT OR IGNORE INTO outbox VALUES (?, ?, ?)", l.Receiver, l.ID, string(l.JSON))
	}
	for _, l := range c.Delivered {
		exec("DELETE FROM outbox WHERE receiver = ? AND id = ?", l.Receiver, l.ID)
	}
	for key, value := range c.Settings {
		exec("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, value)
		exec("DELETE FROM settings WHERE key = ? AND value = ''", key)
	}
	for _, a := range c.Activity {
		exec("INSERT INTO activity VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET seconds = seconds + excluded.seconds",
			a.Start.Truncate(Slot).Unix(), a.Camera, a.Action, a.Seconds)
	}
	return err
}

// Outbox returns the letters that wait, oldest first.
func (s *Store) Outbox() ([]Letter, error) { return outbox(s.db.Load().read) }

func outbox(from *sql.DB) ([]Letter, error) {
	return collect(from, func(rows *sql.Rows, l *Letter) error { return rows.Scan(&l.Receiver, &l.ID, &l.JSON) },
		"SELECT receiver, id, json FROM outbox ORDER BY rowid")
}

// Setting returns a remembered value, or an empty one.
func (s *Store) Setting(key string) (value string, err error) {
	if err := s.db.Load().read.QueryRow("SELECT value FROM settings WHERE key = ?", key).Scan(&value); !errors.Is(err, sql.ErrNoRows) {
		return value, err
	}
	return "", nil
}
