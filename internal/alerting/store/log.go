package store

import (
	"database/sql"
	"encoding/json"
	"time"
)

// Entry says who did what, in an incident's log or the box's.
type Entry struct {
	Time time.Time `json:"time"`
	What string    `json:"what"`
	// By is a token's or a receiver's name, or the camera that saw it, or watchd.
	By   string `json:"by"`
	Note string `json:"note,omitempty"`
	// About names what was acted on. Only the box's log has it.
	About string `json:"about,omitempty"`

	place Cursor
}

// Cursor returns the place of an entry that Log has returned.
func (e *Entry) Cursor() Cursor { return e.place }

// Log returns the box's entries that match a filter's times, cursor and limit, newest first.
// An entry is never changed, and is deleted only by age.
func (s *Store) Log(f Filter) ([]Entry, error) {
	where, args := f.span()
	return collect(s.db.Load().read, func(rows *sql.Rows, e *Entry) error {
		var text sql.RawBytes
		if err := rows.Scan(&e.place.time, &e.place.id, &text); err != nil {
			return err
		}
		return json.Unmarshal(text, e)
	}, "SELECT time, id, json FROM log WHERE "+where+" ORDER BY time DESC, id DESC LIMIT ?", append(args, f.limit())...)
}
