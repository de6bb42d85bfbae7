package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/store"
)

func TestSummedActivityAddsTheCamerasTogether(t *testing.T) {
	s, err := store.Open(t.TempDir(), store.Limits{})
	require.NoError(t, err)
	defer s.Close()
	noon := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	next := noon.Add(store.Slot)
	slot := func(start time.Time, camera, action string, seconds float64) store.Activity {
		return store.Activity{Start: start, Camera: camera, Action: action, Seconds: seconds}
	}
	require.NoError(t, s.Save(store.Changes{Activity: []store.Activity{
		slot(noon, "hall", "walk", 2), slot(noon, "shop", "walk", 3), slot(noon, "shop", "sit", 7), slot(next, "hall", "walk", 1),
	}}))
	for camera, want := range map[string][]store.Activity{
		"":     {slot(noon, "", "sit", 7), slot(noon, "", "walk", 5), slot(next, "", "walk", 1)},
		"hall": {slot(noon, "hall", "walk", 2), slot(next, "hall", "walk", 1)},
	} {
		got, err := s.Activity(camera, true, noon, noon.Add(time.Hour))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}
