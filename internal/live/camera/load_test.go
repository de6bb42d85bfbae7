package camera

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"watchd/flow"
)

func TestUnderOverloadTheRateFallsEvenly(t *testing.T) {
	for _, cost := range []time.Duration{100 * time.Millisecond, 160 * time.Millisecond, 300 * time.Millisecond} {
		var now, last time.Duration
		var gaps []time.Duration
		for at := flow.Step; at < time.Minute; at += flow.Step {
			if now = max(now, at); at-last >= spacing(now-at) {
				gaps, last, now = append(gaps, at-last), at, now+cost
			}
		}
		settled := gaps[len(gaps)/2:]
		require.LessOrEqual(t, slices.Max(settled)-slices.Min(settled), flow.Step, "at %v a frame", cost)
		require.LessOrEqual(t, slices.Max(settled), cost+flow.Step)
		require.Less(t, now-time.Minute, 1200*time.Millisecond, "the lag stays bounded")
	}
}

func TestOverloadIsReportedWhileItLasts(t *testing.T) {
	core, logged := observer.New(zap.WarnLevel)
	c, meter, now := &Camera{log: zap.New(core), online: true}, loadMeter{}, time.Now()
	for i, period := range []struct {
		analyzed, dropped int64
		overloaded        bool
	}{{0, 1, false}, {60, 2, false}, {30, 30, true}, {30, 30, true}, {62, 0, false}} {
		c.analyzed.Add(period.analyzed)
		c.dropped.Add(period.dropped)
		c.measureLoad(&meter, now.Add(time.Duration(i)*loadPeriod))
		require.Equal(t, period.overloaded, c.overloaded.Load(), i)
	}
	require.Equal(t, 1, logged.FilterMessageSnippet("only 50%").Len())
}

func TestEmptyCamerasGiveWayWhileOneWithPeopleIsLate(t *testing.T) {
	var share Share
	now, late := time.Now(), 600*time.Millisecond
	require.Equal(t, pace{}, share.pace(now, 0, time.Second, false))
	require.False(t, share.pace(now, late, time.Second, false).skip)
	require.Equal(t, pace{spacing: maxBlindTime, skip: true, skipKey: true}, share.pace(now, 2*time.Second, time.Second, false))
	require.Equal(t, pace{}, share.pace(now, 0, time.Second, false), "an empty camera claims nothing")

	require.False(t, share.pace(now, 5*time.Second, time.Second, true).skip)
	require.Equal(t, pace{}, share.pace(now, 0, time.Second, true))
	require.Equal(t, pace{spacing: maxBlindTime, yielding: true}, share.pace(now, 0, time.Second, false))
	require.Equal(t, pace{spacing: maxBlindTime, skip: true}, share.pace(now, late, time.Second, false))
	require.False(t, share.pace(now, late, time.Minute, false).skip, "the next key frame is too far off")
	require.Equal(t, pace{}, share.pace(now.Add(yieldFor), 0, time.Second, false))
}

func TestOnlyACameraLeftWithTooFewFramesIsStarved(t *testing.T) {
	for _, c := range []struct {
		analyzed, dropped, yielded int64
		starved                    bool
	}{{40, 22, 0, false}, {12, 50, 0, true}, {12, 50, 50, false}, {10, 0, 0, false}} {
		camera, meter := &Camera{log: zap.NewNop()}, loadMeter{began: time.Now(), yielded: c.yielded}
		camera.analyzed.Add(c.analyzed)
		camera.dropped.Add(c.dropped)
		camera.measureLoad(&meter, meter.began.Add(loadPeriod))
		require.Equal(t, c.starved, camera.starved.Load(), c)
	}
}
