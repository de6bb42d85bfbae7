package store

import (
	"database/sql"
	"math"
	"time"
)

// Slot is the grain of the activity timeline.
const Slot = 5 * time.Minute

// Activity is how long an action was seen on a camera in one Slot, summed over its people.
type Activity struct {
	Start   time.Time `json:"start"`
	Camera  string    `json:"camera"`
	Action  string    `json:"action"`
	Seconds float64   `json:"seconds"`
}

// Activity returns the slots that start within a span, in order, for one camera or, with "", for all.
func (s *Store) Activity(camera string, since, until time.Time) ([]Activity, error) {
	return collect(s.read, func(rows *sql.Rows, a *Activity) error {
		var start int64
		err := rows.Scan(&start, &a.Camera, &a.Action, &a.Seconds)
		a.Start, a.Seconds = time.Unix(start, 0).In(since.Location()), math.Round(10*a.Seconds)/10
		return err
	}, "SELECT slot, camera, action, seconds FROM activity WHERE slot >= ? AND slot < ? AND ? IN ('', camera) ORDER BY slot, camera, action",
		since.Unix(), until.Unix(), camera)
}
