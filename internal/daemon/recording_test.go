package daemon

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/recording"
)

func TestAnEventPinsTheFootageAroundIt(t *testing.T) {
	at := time.Date(2027, 3, 1, 3, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		event         store.Event
		confirmed     bool
		before, after time.Duration
		grade         recording.Grade
	}{
		{store.Event{Verdict: "right"}, false, 8 * time.Second, 4 * time.Second, recording.Routine},
		{store.Event{Urgent: true}, false, 5 * time.Minute, 10 * time.Minute, recording.Urgent},
		{store.Event{Urgent: true, Verdict: "wrong"}, false, 5 * time.Minute, 10 * time.Minute, recording.Routine},
		{store.Event{Urgent: true, Ended: at.Add(20 * time.Minute)}, true, 5 * time.Minute, 20 * time.Minute, recording.Confirmed},
		{store.Event{Urgent: true, Verdict: "right", Ended: at.Add(5 * time.Hour)}, false, 5 * time.Minute, time.Hour, recording.Confirmed},
	} {
		c.event.Time, c.event.CameraID = at, "hall"
		require.Equal(t, recording.Pin{Camera: "hall", From: at.Add(-c.before), To: at.Add(c.after), Grade: c.grade}, pinOf(c.event, c.confirmed, config.Events{}))
	}
}
