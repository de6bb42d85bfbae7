package alerts_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/notify"
	"watchd/internal/testing/testpeer"
)

const (
	privateRoom = "cameras: {" + room + ": {source: a.mp4, privacy: true}}\n"
	jpegMark    = "\xff\xd8"
)

func TestNoRealPictureReachesAReceiverOnceItsCameraIsPrivateOrGone(t *testing.T) {
	t.Parallel()
	up, down := newHook(t, nil), newHook(t, nil)
	down.status.Store(http.StatusBadGateway)
	receivers := "receivers: {up: {webhook: '" + up.url + "', snapshot: true}, down: {webhook: '" + down.url + "', snapshot: true}}\n"
	hasPicture := func(r request) bool { return strings.Contains(string(r.body), "snapshot_jpeg") }
	b := start(t, t.TempDir(), receivers)
	b.report("fall", 1)
	fall := up.nth(0)
	require.True(t, hasPicture(fall))

	b.edit(privateRoom + receivers + "escalation: {after: 0, to: up}")
	down.status.Store(0)
	require.False(t, hasPicture(up.await(notify.Escalated)))
	require.False(t, hasPicture(down.await(notify.Raised)), "an alert that waited")

	b.report("fall", 2) // the picture now stands for the outlines that a private camera gives
	outlines := down.nth(1)
	require.True(t, outlines.Event.Privacy && hasPicture(outlines))

	b.edit("cameras: {}\n" + receivers)
	require.Nil(t, b.Snapshot(fall.Event.ID))
	e, err := b.Event(fall.Event.ID)
	require.NoError(t, err)
	require.True(t, e.Snapshot, "the box keeps it")
}

func TestTheBrokerLosesItsPictureWhenACameraTurnsPrivate(t *testing.T) {
	t.Parallel()
	m := testpeer.NewBroker(t)
	m.Start()
	receivers := "receivers: {home: {mqtt: 'mqtt://" + m.Address + "'}}"
	cleared := func() bool { return m.Messages()[roomTopic+"/snapshot"] == "" }
	b := start(t, t.TempDir(), receivers)
	b.report("fall", 1)
	m.Await(roomTopic+"/snapshot", jpegMark)
	b.edit(privateRoom + receivers)
	eventually(t, "the switch", cleared)

	b.edit(withRoom + receivers)
	b.report("fall", 2)
	m.Await(roomTopic+"/snapshot", jpegMark)
	b.edit(withRoom)
	b.edit(privateRoom + receivers)
	eventually(t, "a switch made while there was no connection", cleared)
}
