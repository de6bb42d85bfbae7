package store

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// released returns a copy of the database that the released watchd wrote, in format 1.
func released(t *testing.T) (dir string) {
	dir = t.TempDir()
	data, err := os.ReadFile(filepath.Join("../../testing/e2e/testdata/released/state", File))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, File), data, 0o600))
	return dir
}

// dump returns the first column of a query on a folder's database.
func dump(t *testing.T, dir, query string) []string {
	db, err := sql.Open("sqlite3", filepath.Join(dir, File))
	require.NoError(t, err)
	defer db.Close()
	rows, err := collect(db, scanValue[string], query)
	require.NoError(t, err)
	return rows
}

func TestMigratingAReleasedDatabaseKeepsEveryRowAndGivesTheSchemaOfANewOne(t *testing.T) {
	const rows = "SELECT json FROM events UNION ALL SELECT json FROM outbox UNION ALL SELECT key || value FROM settings UNION ALL SELECT slot || action || seconds FROM activity"
	dir, fresh := released(t), t.TempDir()
	before := dump(t, dir, rows)
	require.NoError(t, open(t, dir, roomy).Close())
	require.NoError(t, open(t, fresh, roomy).Close())
	require.Equal(t, before, dump(t, dir, rows))
	for _, query := range []string{"SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name", "PRAGMA user_version"} {
		require.Equal(t, dump(t, fresh, query), dump(t, dir, query))
	}
}

func TestAMigrationThatFailsChangesNothing(t *testing.T) {
	db, err := sql.Open("sqlite3", filepath.Join(released(t), File))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec("DROP TABLE activity") // the second step of format 2 needs it
	require.NoError(t, err)
	require.Error(t, migrate(db))
	var format int
	require.NoError(t, db.QueryRow("SELECT user_version FROM pragma_user_version, kinds WHERE camera != ''").Scan(&format))
	require.Equal(t, 1, format)
}

func TestReleasedEventsAndActivityFollowCamerasThatSwapNames(t *testing.T) {
	s := open(t, released(t), roomy)
	of := func(camera string) ([]Event, []Activity) {
		events, err := s.Events(Filter{Cameras: []string{camera}})
		require.NoError(t, err)
		activity, err := s.Activity(camera, false, time.Unix(0, 0), noon.AddDate(1, 0, 0))
		require.NoError(t, err)
		return events, activity
	}
	events, activity := of("side")
	require.NotEmpty(t, events)
	require.NotEmpty(t, activity)
	for i := range events {
		events[i].Camera = "front"
	}
	for i := range activity {
		activity[i].Camera = "front"
	}
	s.SetNames(map[string]string{"side": "front", "front": "porch"})
	gotEvents, gotActivity := of("front")
	require.Equal(t, events, gotEvents)
	require.Equal(t, activity, gotActivity)
	gotEvents, gotActivity = of("side")
	require.Empty(t, gotEvents)
	require.Empty(t, gotActivity)
	choices, err := s.Choices()
	require.NoError(t, err)
	require.Equal(t, []string{"front", "porch"}, choices.Cameras)
}
