package main

import (
	"runtime"
	"strings"
	"time"

	"watchd/flow"
	"watchd/internal/testing/testrows"
	"watchd/recognize"
)

func measureFit(b *bench) error {
	const trackLength, fewTracks = 60, 14 // of each of twelve actions: 10,080 windows
	f, err := b.median(func(b *bench) (figures, error) {
		f := figures{}
		for name, tracks := range map[string]int{"few": fewTracks, "many": 10 * fewTracks} {
			rows := testrows.New(flow.Channels(), 1)
			examples := rows.Tracks(tracks, trackLength, strings.Split("abcdefghijkl", "")...)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			began := time.Now()
			if _, err := recognize.Fit(b.ctx, examples, recognize.Options{Descriptor: rows.Descriptor()}); err != nil {
				return nil, err
			}
			f[name] = time.Since(began).Seconds()
			runtime.ReadMemStats(&after)
			f[name+" MB"] = float64(after.TotalAlloc-before.TotalAlloc) / 1e6
		}
		return f, nil
	})
	if err != nil {
		return err
	}
	b.atMost("fitting 100,000 windows, s", f["many"], 30)
	note("memory allocated, MB", f["many MB"])
	// Ten times the windows no longer fit the processor's cache.
	b.atMost("time over that for 10,000", f["many"]/f["few"], 12)
	b.atMost("memory over that for 10,000", f["many MB"]/f["few MB"], 12)
	return nil
}
