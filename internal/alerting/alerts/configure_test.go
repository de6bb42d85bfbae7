package alerts_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/clips"
	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/testing/testpeer"
	"watchd/watch"
)

const withRoom = "cameras: {" + room + ": {source: a.mp4}}\n"

func (b *box) edit(text string) {
	cfg, err := config.Parse("c.yaml", []byte("name: flat 2\n"+text))
	require.NoError(b, err)
	b.Configure(b.Context(), &cfg)
}

func TestAWaitingAlertFollowsItsReceiverThroughEdits(t *testing.T) {
	t.Parallel()
	broken, mended, other := newHook(t, nil), newHook(t, nil), newHook(t, nil)
	broken.status.Store(http.StatusBadGateway)
	receivers := func(first, second, address string) string {
		return fmt.Sprintf("receivers: {%s: {webhook: '%s'}, %s: {webhook: '%[2]s'}, other: {webhook: '%[4]s'}}\n", first, address, second, other.url)
	}
	state := t.TempDir()
	b := start(t, state, receivers("a", "b", broken.url))
	b.report("fall", 1)
	raised := other.await(notify.Raised)

	b.edit(withRoom + receivers("a", "renamed", broken.url))
	b.edit(withRoom + receivers("a", "renamed", mended.url))
	require.Equal(t, raised.ID, mended.nth(0).ID)
	require.Equal(t, raised.ID, mended.nth(1).ID)

	b.edit(withRoom + receivers("a", "renamed", mended.url) + fmt.Sprintf("escalation: {after: 0, to: other}\nheartbeat: {url: '%s'}\nevents: {max_size: 1GB}", mended.url))
	require.Equal(t, notify.Escalated, other.nth(1).Kind)
	require.Equal(t, http.MethodGet, mended.await("").Method)
	require.EqualValues(t, 1e9, b.Status().Storage.MaxBytes)
	b.report("up", 1)
	mended.await(notify.Ended)
}

func TestAFallOutlivesItsCameraAndAFaultDoesNot(t *testing.T) {
	t.Parallel()
	b := start(t, t.TempDir(), "rules: {gone: {when: offline, for: 0}}")
	open := func() []store.Event { return b.events(store.Filter{OnlyOpen: true}) }
	b.report("fall", 1)
	b.online.Store(false)
	eventually(t, "two events", func() bool { return len(open()) == 2 })
	require.NoError(t, b.Pause(room, time.Hour, "Ana"))

	b.edit("cameras: {}")
	require.Len(t, open(), 1)
	require.Equal(t, "fall", open()[0].Action)

	b.edit(withRoom)
	require.Equal(t, 60, b.Cameras()[0].PauseMinutes)
	b.camera = b.Camera(room)
	b.camera.Attach(b.feed, watch.New(nil, nil))
	b.report("down", 1)
	b.report("up", 1)
	eventually(t, "the fall's end", func() bool { return len(open()) == 0 })
}

func TestARestartedCameraKeepsNoEarlierPicture(t *testing.T) {
	t.Parallel()
	b := start(t, t.TempDir(), "")
	_, err := b.camera.Snapshot()
	require.NoError(t, err)
	b.camera.Attach(b.feed, watch.New(nil, nil))
	_, err = b.camera.Snapshot()
	require.ErrorIs(t, err, clips.ErrNoPicture)
}

func TestHomeAssistantHearsOfAddedAndRemovedCameras(t *testing.T) {
	t.Parallel()
	m := testpeer.NewBroker(t)
	m.Start()
	receivers := "receivers: {home: {mqtt: 'mqtt://" + m.Address + "'}}"
	b := start(t, t.TempDir(), receivers)
	m.Await(roomTopic+"/status", "online")
	b.edit("cameras: {attic: {source: a.mp4}}\n" + receivers)
	eventually(t, "the attic in place of the room", func() bool {
		attic, stale := 0, 0
		for topic, payload := range m.Messages() {
			if payload != "" {
				attic, stale = attic+strings.Count(topic, "/attic_"), stale+strings.Count(strings.ToLower(topic), "/mum")
			}
		}
		return attic == 14 && stale == 0
	})
}
