package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

// Event is something that a rule raised, as it is stored and as the API shows it.
type Event struct {
	// ID only grows.
	ID        int64     `json:"id"`
	Time      time.Time `json:"time"`
	Camera    string    `json:"camera"`
	CameraID  string    `json:"camera_id,omitempty"`
	Action    string    `json:"action"`
	Rule      string    `json:"rule"`
	Zone      string    `json:"zone"`
	Direction string    `json:"direction,omitempty"`
	Message   string    `json:"message"`
	Track     int       `json:"track,omitempty"`
	// Box is left, top, width and height, in a picture of Width by Height.
	Box    [4]int `json:"box,omitzero"`
	Width  int    `json:"width,omitempty"`
	Height int    `json:"height,omitempty"`

	// Room and Resident are given for a camera that has a room.
	Room     string `json:"room,omitempty"`
	Resident string `json:"resident,omitempty"`

	// Urgent marks someone on the floor, or an event of an urgent rule. It belongs to an Incident.
	Urgent bool `json:"urgent"`
	// Open marks what still goes on. The events of one mishap or fault share an Incident, the ID of the first.
	Open           bool      `json:"open"`
	Incident       int64     `json:"incident,omitempty"`
	Ended          time.Time `json:"ended,omitzero"`
	EndedBy        string    `json:"ended_by,omitempty"`
	Acknowledged   time.Time `json:"acknowledged,omitzero"`
	AcknowledgedBy string    `json:"acknowledged_by,omitempty"`
	Repeats        int       `json:"repeats,omitempty"`
	Escalated      bool      `json:"escalated,omitempty"`
	// Verdict is right, wrong or empty.
	Verdict string `json:"verdict"`

	// Privacy says that the event's pictures hold only outlines.
	Privacy bool `json:"privacy,omitempty"`
	// These say which files the event has now.
	Snapshot  bool `json:"snapshot"`
	Clip      bool `json:"clip"`
	Recording bool `json:"recording"`
}

// ErrNoEvent says that an event does not exist, or no longer does.
var ErrNoEvent = errors.New("there is no such event")

// Event returns one event.
func (s *Store) Event(id int64) (Event, error) {
	events, err := collect(s.db.Load().read, s.scanEvent, "SELECT json FROM events WHERE id = ?", id)
	if err != nil {
		return Event{}, err
	}
	if len(events) == 0 {
		return Event{}, ErrNoEvent
	}
	return events[0], nil
}

// LastID returns the highest id stored, or 0.
func (s *Store) LastID() (id int64, err error) {
	err = s.db.Load().read.QueryRow("SELECT coalesce(max(id), 0) FROM events").Scan(&id)
	return id, err
}

func (s *Store) scanEvent(rows *sql.Rows, e *Event) error {
	err := scanJSON(rows, e)
	*e = s.Named(*e)
	return err
}

func putEvent(tx *sql.Tx, e Event) error {
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if _, err := tx.Exec("INSERT OR IGNORE INTO kinds (camera_id, action, rule, zone) VALUES (?, ?, ?, ?)", e.cameraID(), e.Action, e.Rule, e.Zone); err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT OR REPLACE INTO events SELECT ?, ?, kind, ?, ?, ? FROM kinds WHERE camera_id = ? AND action = ? AND rule = ? AND zone = ?`,
		e.ID, e.Time.UnixMilli(), e.Open, e.Verdict, string(text), e.cameraID(), e.Action, e.Rule, e.Zone)
	return err
}
