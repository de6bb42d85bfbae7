package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

// The outcomes that someone can give an incident.
const (
	Helped     = "helped"
	GotUpAlone = "got_up_alone"
	NotAFall   = "not_a_fall"
)

// Incident is the urgent events of one mishap, from any camera of a room, and what was done about it.
type Incident struct {
	// ID, Time, the camera, Action and Message are those of its first event.
	ID       int64     `json:"id"`
	Time     time.Time `json:"time"`
	Camera   string    `json:"camera"`
	CameraID string    `json:"camera_id"`
	Action   string    `json:"action"`
	Message  string    `json:"message"`
	// Room and Resident are as they were at the time.
	RoomID   string `json:"room_id"`
	Room     string `json:"room"`
	Resident string `json:"resident,omitempty"`

	Open   bool    `json:"open"`
	Events []int64 `json:"events"`
	Log    []Entry `json:"log,omitzero"`
	// TakenBy is who has said that they are coming, unless they have handed it back.
	TakenBy string `json:"taken_by,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	// Drill marks a rehearsal, which is chased like any other incident but stays out of the reports.
	Drill bool `json:"drill,omitempty"`

	// Fell is when someone came to the floor, and zero for an incident of another kind.
	Fell time.Time `json:"fell,omitzero"`
	// Answered is the first acknowledgement, and Arrived the first sight of a second person.
	Answered time.Time `json:"answered,omitzero"`
	Arrived  time.Time `json:"arrived,omitzero"`
	Ended    time.Time `json:"ended,omitzero"`

	Chase Chase `json:"chase,omitzero"`
}

// Chase is how far the alerts about an incident have got, so that a restart neither skips nor doubles one.
type Chase struct {
	// Causes are the actions and rules of its events, whose receivers follow it.
	Causes []Cause `json:"causes"`
	// Escalated are the further receivers that follow it, and Turned those of them that this round has turned to.
	Escalated []string `json:"escalated,omitempty"`
	Turned    []string `json:"turned,omitempty"`
	// Round counts the times that it has come to need an answer again. Each has its own acknowledgement code.
	Round int `json:"round,omitempty"`
	// Spent lists the codes that have been used, each with its receiver.
	Spent []string `json:"spent,omitempty"`
	// Unanswered is when this round began, and zero once it has been answered.
	Unanswered time.Time `json:"unanswered,omitzero"`
	// Raised is the last new alarm, and Told the last alarm, repeat, reminder or acknowledgement.
	Raised time.Time `json:"raised,omitzero"`
	Told   time.Time `json:"told,omitzero"`
	// Repeats counts this round's repeats or reminders, and Alerts all that were sent.
	Repeats int `json:"repeats,omitempty"`
	Alerts  int `json:"alerts,omitempty"`
}

// Cause is what raised an event.
type Cause struct {
	Action string `json:"action"`
	Rule   string `json:"rule"`
}

// IsFall reports whether the incident is about someone on the floor.
func (i *Incident) IsFall() bool { return !i.Fell.IsZero() }

// NeedsAnswer reports whether the alarm sounds.
func (i *Incident) NeedsAnswer() bool { return i.Open && !i.Chase.Unanswered.IsZero() }

// Confirmed reports whether someone has said that it was a real fall.
func (i *Incident) Confirmed() bool {
	return i.IsFall() && (i.Outcome == Helped || i.Outcome == GotUpAlone)
}

// Cursor returns the incident's place.
func (i *Incident) Cursor() Cursor { return Cursor{i.Time.UnixMilli(), i.ID} }

// ErrNoIncident says that an incident does not exist, or no longer does.
var ErrNoIncident = errors.New("there is no such incident")

// Incident returns one incident.
func (s *Store) Incident(id int64) (Incident, error) {
	found, err := collect(s.db.Load().read, scanJSON[Incident], "SELECT json FROM incidents WHERE id = ?", id)
	if len(found) == 0 {
		return Incident{}, cmp.Or(err, ErrNoIncident)
	}
	return found[0], err
}

// Incidents returns those that match a filter's times, cursor, limit and OnlyOpen, newest first.
func (s *Store) Incidents(f Filter) ([]Incident, error) {
	where, args := f.span()
	if f.OnlyOpen {
		where += " AND open"
	}
	return collect(s.db.Load().read, scanJSON[Incident], "SELECT json FROM incidents WHERE "+where+" ORDER BY time DESC, id DESC LIMIT ?", append(args, f.limit())...)
}

// CameraName returns the name that a camera has now.
func (s *Store) CameraName(id string) string { return s.names.Load().of(id) }

// confirmedEvents selects the events of the falls that someone has confirmed.
const confirmedEvents = "(SELECT value FROM incidents, json_each(incidents.json, '$.events') WHERE confirmed)"

func scanJSON[T any](rows *sql.Rows, into *T) error {
	var text sql.RawBytes
	if err := rows.Scan(&text); err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // plain values
	return string(text)
}
