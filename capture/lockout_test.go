package capture_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/testing/testcam"
)

func TestARecorderGetsTwoWrongPasswordsInAllAndThenALongRest(t *testing.T) {
	t.Parallel()
	for _, challenges := range [][]string{{testcam.Basic}, {testcam.MD5}, {testcam.SHA256, testcam.MD5}} {
		login := &testcam.Login{Username: "admin", Password: "right", Challenges: challenges}
		for i, address := range both(t, login) {
			var channels []*receiver
			for range 6 {
				channels = append(channels, watchSource(t, capture.Source{URL: address, Username: "admin", Password: "wrong"}, patience))
			}
			resting := 0
			for _, w := range channels {
				f := next(t, w.failures)
				if require.ErrorIs(t, f.err, capture.ErrPassword); f.retry > 19*time.Minute {
					wantError(t, f.err, "after 20 minutes")
					resting++
				}
			}
			require.Equal(t, 2*(i+1), login.Failures())
			require.GreaterOrEqual(t, resting, len(channels)-1)
			// The password is corrected, which needs no wait.
			watchSource(t, capture.Source{URL: address, Username: "admin", Password: "right"}, patience).frame()
		}
	}
}

func TestBothStreamsOfACameraShareTheTwoTriesEvenOnTwoPorts(t *testing.T) {
	t.Parallel()
	login := &testcam.Login{Username: "admin", Password: "right", Challenges: []string{testcam.SHA256, testcam.MD5}}
	var streams []*capture.Camera
	for _, address := range both(t, login) {
		stream, err := capture.NewCamera(capture.Source{URL: address, Username: "admin", Password: "wrong"})
		must(t, err)
		streams = append(streams, stream)
	}
	capture.NewPair(streams[0], streams[1])
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	waits := make(chan time.Duration, 2)
	for _, stream := range streams {
		running.Go(func() { stream.Run(ctx, capture.Handler{Offline: func(_ error, wait time.Duration) { waits <- wait }}) })
	}
	require.Greater(t, min(next(t, waits), next(t, waits)), 19*time.Minute)
	require.Equal(t, 2, login.Failures())
}

func TestChannelsThatAreRefusedDoNotShutOutOneThatIsLetIn(t *testing.T) {
	t.Parallel()
	login := &testcam.Login{Username: "admin", Password: "right", Challenges: []string{testcam.MD5}, Barred: "barred"}
	server := serve(t, testcam.Options{Login: login})
	source := capture.Source{URL: server.URL(), Username: "admin", Password: "right"}
	allowed := watchSource(t, source, patience)
	allowed.frame()
	source.URL += "?barred"
	for range 2 {
		require.ErrorIs(t, next(t, watchSource(t, source, patience).failures).err, capture.ErrPassword)
	}
	server.Unplug()
	next(t, allowed.failures)
	require.True(t, allowed.resumes(server.Plug).Key)
}
