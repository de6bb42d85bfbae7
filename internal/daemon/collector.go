package daemon

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// garbageRoom, in bytes, is some ten seconds of one camera's garbage.
	garbageRoom = 6 << 20
	// leastGarbagePercent keeps collections a few seconds apart when there are many cameras.
	leastGarbagePercent = 8
	paceEvery           = 5 * time.Second
)

// paceCollector stands in for GOGC, unless that is set, until ctx ends. Go lets garbage grow as
// large as the live heap, to pay for scanning it. Here most of that is models and samples, which
// hold no pointers and so cost a collection next to nothing.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for percent := 0; ; {
		metrics.Read(live)
		if wanted := garbagePercent(live[0].Value.Uint64()); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(paceEvery):
		}
	}
}

func garbagePercent(live uint64) int {
	return max(int(100*garbageRoom/max(live, garbageRoom)), leastGarbagePercent)
}
