package store

import (
	"database/sql"
	"time"
)

// Coverage is how well a room was watched.
type Coverage struct {
	RoomID, Room string
	// Since and Until are when it was first and last counted. What is saved belongs to the local day of Until.
	Since, Until time.Time
	// Watched is the seconds in which one of its cameras would have noticed a fall, and Paused those in which one was paused.
	Watched, Paused float64
	Pauses          int
}

// Coverage returns each room's sums over the local days from one up to another. Since is the first count on any day.
func (s *Store) Coverage(from, until time.Time) ([]Coverage, error) {
	// Beside a lone max, SQLite takes the name from the row that has it.
	return collect(s.db.Load().read, func(rows *sql.Rows, c *Coverage) error {
		var first, last int64
		err := rows.Scan(&c.RoomID, &c.Room, &last, &c.Watched, &c.Paused, &c.Pauses, &first)
		c.Since, c.Until = time.UnixMilli(first), time.UnixMilli(last)
		return err
	}, `SELECT * FROM (SELECT room, name, max(until), sum(watched), sum(paused), sum(pauses) FROM coverage WHERE day >= ? AND day < ? GROUP BY room)
		JOIN (SELECT room, min(since) FROM coverage WHERE since > ? GROUP BY room) USING (room)`, from.Format(time.DateOnly), until.Format(time.DateOnly), clockSet.UnixMilli())
}
