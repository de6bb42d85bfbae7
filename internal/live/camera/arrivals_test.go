package camera

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
)

func TestGapsAreToldFromALowFrameRate(t *testing.T) {
	for name, c := range map[string]struct {
		milliseconds func(frame int) int
		rate, lost   float64
	}{
		"steady":             {func(n int) int { return 40 * n }, 25, 0},
		"one a second":       {func(n int) int { return 1000 * n }, 1, 0},
		"slower at night":    {func(n int) int { return 40*n + 460*max(n-100, 0) }, 2, 0},
		"B-frames":           {func(n int) int { return 40 * (n + []int{2, -1, -1}[n%3]) }, 25, 0},
		"two seconds in six": {func(n int) int { return 40*n + n/100*2000 }, 25, 8},
	} {
		var a arrivals
		for n := range 500 {
			a.add(capture.Packet{Time: time.Duration(c.milliseconds(n)) * time.Millisecond, Received: time.Now()})
		}
		require.InDelta(t, c.rate, a.figures().rate, 0.5, name)
		require.InDelta(t, c.lost, a.figures().lost.Seconds(), 1, name)
	}
}
