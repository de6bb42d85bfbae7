package e2e

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// benchConfig names $WATCHD_BENCH_SOURCE, a file or an address, or else a generated 720p film.
func benchConfig(b *testing.B, encoding string) string {
	b.Helper()
	if source := os.Getenv("WATCHD_BENCH_SOURCE"); source != "" {
		return film{path: source}.config()
	}
	return shoot(b, 1280, 720, encoding).config()
}

func report(b *testing.B, milliseconds []float64) {
	b.Helper()
	require.NotEmpty(b, milliseconds)
	slices.Sort(milliseconds)
	b.ReportMetric(float64(len(milliseconds)), "samples")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(milliseconds), "median-ms")
	b.ReportMetric(milliseconds[len(milliseconds)*95/100], "p95-ms")
}

// BenchmarkLatency times each analysed frame from the daemon's receiving its packet to Chromium's showing it.
func BenchmarkLatency(b *testing.B) {
	config := benchConfig(b, likeACamera)
	for name, way := range map[string]struct{ script, state string }{"webrtc": {";", "Live"}, "http": {noUDP, "Live over HTTP"}} {
		b.Run(name, func(b *testing.B) {
			d, tab := start(b, config), newBrowser(b, way.script)
			tab.open(d.link)
			tab.awaitState(way.state)
			var delays []float64
			for b.Loop() {
				delays = append(delays, evaluate[[]float64](tab, "probe.delays(15)")...)
			}
			report(b, delays)
		})
	}
}

// BenchmarkFirstPicture times a new viewer from opening the view to the first picture. The generated film has one key frame.
func BenchmarkFirstPicture(b *testing.B) {
	d, tab := start(b, benchConfig(b, likeACamera+" -g 10000 -sc_threshold 0")), newBrowser(b)
	tab.open(d.link)
	tab.awaitState("Live")
	var waits []float64
	for b.Loop() {
		for range 5 {
			waits = append(waits, evaluate[float64](tab, `probe.firstPicture("live/hall")`), evaluate[float64](tab, `probe.firstPicture("live")`))
		}
	}
	report(b, waits)
}
