package e2e

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/testing/testpeer"
)

// watch joins a camera over WebRTC, and returns once video arrives.
func (d *daemon) watch(camera string) (leave func()) {
	d.Helper()
	ctx, leave := context.WithCancel(d.Context())
	require.NoError(d, testpeer.View(ctx, patience, func(offer string) ([]byte, error) {
		return d.fetch("/api/cameras/"+camera+"/webrtc", offer), nil
	}))
	return leave
}

// BenchmarkTenViewers reports the mean number of encoders and viewers over five seconds, once ten have met a key frame.
func BenchmarkTenViewers(b *testing.B) {
	d := start(b, benchConfig(b, likeACamera))
	for range 10 {
		d.watch("hall")
	}
	d.await("hall", "the encoder to stop", func(s status) bool { return s.Encoders == 0 })
	var encoders, viewers, looks float64
	for b.Loop() {
		for range 50 {
			time.Sleep(100 * time.Millisecond)
			s := d.await("hall", "video", online)
			encoders, viewers, looks = encoders+float64(s.Encoders), viewers+float64(s.Viewers), looks+1
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(encoders/looks, "encoders")
	b.ReportMetric(viewers/looks, "viewers")
}
