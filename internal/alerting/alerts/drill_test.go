package alerts_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/alerts"
)

func TestOnlyTheNextAlarmOfTheRoomIsARehearsal(t *testing.T) {
	t.Parallel()
	b := start(t, t.TempDir(), twoViews)
	fall := func(camera string, track int) alerts.Incident {
		b.Helper()
		b.from(camera).report("fall", track)
		i := b.incident("a fall on "+camera, func(i alerts.Incident) bool { return i.Open && i.Camera == camera })
		require.NoError(t, b.CloseEvent(i.ID, "Ana"))
		return i
	}
	b.ExpectDrill(room, true, "Ana")
	require.False(t, fall("hall", 1).Drill, "that is another room")
	drill := fall("door", 1)
	require.True(t, drill.Drill)
	require.Equal(t, "Rehearsal: Someone has fallen", drill.Message)
	require.False(t, fall(room, 1).Drill, "there is only one")

	b.ExpectDrill("hall", true, "Ana")
	b.ExpectDrill("hall", false, "Ana")
	require.False(t, fall("hall", 2).Drill, "it was called off")
}
