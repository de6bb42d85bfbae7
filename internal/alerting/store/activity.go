package store

import (
	"database/sql"
	"math"
	"time"
)

// Slot is the grain of the activity timeline.
const Slot = 5 * time.Minute

// Activity is how long an action was seen on a camera in one Slot, summed over its people.
// Camera is an ID when it is saved, and a name when it is read.
type Activity struct {
	Start   time.Time `json:"start"`
	Camera  string    `json:"camera"`
	Action  string    `json:"action"`
	Seconds float64   `json:"seconds"`
}

// Activity returns the slots that start within a span, in order, for the camera with a name or, with "", for all.
// Summed slots add the cameras together, and have the camera that was asked for.
func (s *Store) Activity(camera string, summed bool, since, until time.Time) ([]Activity, error) {
	cameras := s.names.Load()
	chosen, args := "", []any{since.Unix(), until.Unix()}
	if camera != "" {
		chosen, args = among("camera_id", cameras.ids(camera), args)
	}
	groups := "slot, camera_id, action"
	if summed || camera != "" {
		groups = "slot, action"
	}
	return collect(s.db.Load().read, func(rows *sql.Rows, a *Activity) error {
		var start int64
		err := rows.Scan(&start, &a.Camera, &a.Action, &a.Seconds)
		a.Start, a.Seconds = time.Unix(start, 0).In(since.Location()), math.Round(10*a.Seconds)/10
		if a.Camera = cameras.of(a.Camera); summed {
			a.Camera = camera
		}
		return err
	}, "SELECT slot, camera_id, action, sum(seconds) FROM activity WHERE slot >= ? AND slot < ?"+chosen+" GROUP BY "+groups+" ORDER BY "+groups, args...)
}
