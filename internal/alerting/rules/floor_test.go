package rules_test

import (
	"fmt"
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/alerting/rules"
)

// told is a pipeline that notes what the engine tells it. Whoever it resumes is person 1.
type told []string

func (p *told) Resume(_ detect.Box, lasted time.Duration) int {
	*p = append(*p, fmt.Sprint("resume after ", lasted.Round(time.Second)))
	return 1
}

func (p *told) Dismiss(id int) { *p = append(*p, fmt.Sprint("dismiss ", id)) }

func TestSomeoneOnTheFloorIsHandedToANewPipeline(t *testing.T) {
	var pipeline told
	s := newStage(t, "").report("fall", lying(7, 0.5, 0.8)).show(20).expect("fall")
	require.True(t, s.Restart(&pipeline))
	require.Equal(t, told{"resume after 20s"}, pipeline)
	s.report("down", besideBed).expect("down").report("up", besideBed).expect("up")
	require.False(t, s.Restart(&pipeline))
}

func TestAFallFromBeforeARestartStillRaisesItsDownButOnlyOnce(t *testing.T) {
	restored := func(actions ...string) *stage {
		var pipeline told
		s := newStage(t, "")
		for _, action := range actions {
			require.True(t, s.Restore(rules.Event{Action: action, Box: s.pixels(besideBed.Box), Incident: 1 << 40, Held: 12 * time.Second}, image.Pt(128, 72)))
		}
		require.True(t, s.Restart(&pipeline))
		require.Equal(t, told{"resume after 12s"}, pipeline)
		return s
	}
	restored("fall").show(18).expect().report("down", besideBed).expect("down").report("up", besideBed).expect("up")
	restored("fall", "down").report("down", besideBed).expect().report("up", besideBed).expect("up")
}

func TestAFallRaisesDownThoughTheCameraThenFails(t *testing.T) {
	s := newStage(t, "  a: {when: offline, for: 1h}").report("fall", besideBed).expect("fall")
	s.wait(29*time.Second, false).expect().wait(2*time.Second, false).expect("down").wait(time.Minute, false).expect()
}

func TestClosingTellsThePipelineAndTheNextAlarmIsANewOne(t *testing.T) {
	var pipeline told
	s := newStage(t, "")
	s.Restart(&pipeline)
	s.report("down", besideBed).expect("down").Closed(1)
	require.Equal(t, told{"dismiss 1"}, pipeline)
	s.show(60, besideBed).expect().report("down", besideBed).expect("down")
}
