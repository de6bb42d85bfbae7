package store

import (
	"database/sql"
	"encoding/json"

	"watchd/internal/routine/days"
)

// Day is one room's record of a day.
type Day struct {
	RoomID string
	days.Record
}

// Days returns a room's records from one date to another, both included, in order.
func (s *Store) Days(roomID, first, last string) ([]days.Record, error) {
	return collect(s.db.Load().read, scanJSON[days.Record], "SELECT json FROM days WHERE room = ? AND day BETWEEN ? AND ? ORDER BY day", roomID, first, last)
}

// allDays returns as many as can be read.
func allDays(from *sql.DB) []Day {
	all, _ := collect(from, func(rows *sql.Rows, d *Day) error {
		var text []byte
		if err := rows.Scan(&d.RoomID, &text); err != nil {
			return err
		}
		return json.Unmarshal(text, &d.Record)
	}, "SELECT room, json FROM days")
	return all
}
