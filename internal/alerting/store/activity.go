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
// Summed slots add the cameras together, and have the camera that was asked for.
func (s *Store) Activity(camera string, summed bool, since, until time.Time) ([]Activity, error) {
	const chosen = " FROM activity WHERE slot >= ?1 AND slot < ?2 AND ?3 IN ('', camera) "
	query := "SELECT slot, camera, action, seconds" + chosen + "ORDER BY slot, camera, action"
	if summed {
		query = "SELECT slot, ?3, action, sum(seconds)" + chosen + "GROUP BY slot, action ORDER BY slot, action"
	}
	return collect(s.read, func(rows *sql.Rows, a *Activity) error {
		var start int64
		err := rows.Scan(&start, &a.Camera, &a.Action, &a.Seconds)
		a.Start, a.Seconds = time.Unix(start, 0).In(since.Location()), math.Round(10*a.Seconds)/10
		return err
	}, query, since.Unix(), until.Unix(), camera)
}
