package alerts_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/alerting/notify"
	"watchd/internal/live/sight"
	"watchd/internal/testing/testcam"
	"watchd/internal/testing/testpeer"
	"watchd/watch"
)

const alertsTopic = "watchd/flat 2/alerts"

func startOnBroker(t *testing.T, address string) *box {
	return start(t, t.TempDir(), "receivers: {home: {mqtt: 'mqtt://"+address+"', username: watchd}}")
}

func (b *box) awaitDelivery() {
	b.Helper()
	eventually(b.TB, "delivery", func() bool { s := b.Status(); return !s.ReachesNobody && s.Receivers[0].Waiting == 0 })
}

func TestAPublishThatTheAccessListDeniesIsNotDelivered(t *testing.T) {
	t.Parallel()
	m := testpeer.NewBroker(t)
	m.Allow("topic read #")
	m.Start()
	b := startOnBroker(t, m.Address)
	require.Regexp(t, "refuses it .*0x87.*access list", b.Test(t.Context())[0].Error)
	require.True(t, b.Status().ReachesNobody)
	m.Allow("topic write #") // the broker's word is enough, without the right to read
	b.awaitDelivery()
	m.Await(alertsTopic, `"kind":"test"`)
}

// onlyVersion3 stands before a broker, and hangs up on MQTT 5 as an old one does.
func onlyVersion3(t *testing.T, broker string) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(client net.Conn) {
		defer client.Close()
		head := make([]byte, 10) // up to the protocol's version
		if _, err := io.ReadFull(client, head); err != nil || bytes.Contains(head, []byte("MQTT\x05")) {
			return
		}
		if server, err := net.Dial("tcp", broker); err == nil {
			defer server.Close()
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, io.MultiReader(bytes.NewReader(head), client))
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String()
}

func TestAnOldBrokerConfirmsByPassingTheAlertBack(t *testing.T) {
	t.Parallel()
	m := testpeer.NewBroker(t)
	m.Allow("topic readwrite #")
	m.Start()
	b := startOnBroker(t, onlyVersion3(t, m.Address))
	require.Empty(t, b.Test(t.Context())[0].Error)
	m.Allow("topic read #")
	eventually(t, "a denial", func() bool { return strings.Contains(b.Test(t.Context())[0].Error, "did not pass on") })
}

func TestAnAlertWaitsForSomeoneToListen(t *testing.T) {
	t.Parallel()
	m := testpeer.NewBroker(t)
	m.Start()
	m.Unsubscribe("#").Wait()
	b := startOnBroker(t, m.Address)
	require.Contains(t, b.Test(t.Context())[0].Error, "nothing listens")
	m.Listen("watchd/flat 2/status") // as Home Assistant does for its sensors
	b.awaitDelivery()
}

func TestAnAlertWaitsForHomeAssistantWhileOthersGetItOnce(t *testing.T) {
	t.Parallel()
	m := testpeer.NewBroker(t)
	m.Start()
	b := startOnBroker(t, m.Address)
	m.Await("watchd/flat 2/status", "online")
	var copies atomic.Int32
	m.AddRoute(alertsTopic, func(paho.Client, paho.Message) { copies.Add(1) })
	m.Publish("homeassistant/status", 1, false, "offline")
	eventually(t, "a warning", func() bool { return strings.Contains(b.Status().Receivers[0].Error, "Home Assistant has gone offline") })
	b.report("fall", 1)
	b.report("up", 1)
	eventually(t, "several tries", func() bool { return b.Status().Receivers[0].Delivery.Failures.Load() >= 4 })
	require.EqualValues(t, 2, copies.Load())
	m.Publish("homeassistant/status", 1, false, "online")
	b.awaitDelivery()
	eventually(t, "both alerts again", func() bool { return copies.Load() == 4 })
	require.Contains(t, m.Messages()[alertsTopic], `"kind":"ended"`)
}

func TestRoutineAlertsLeaveNtfysLastMessagesToFalls(t *testing.T) {
	t.Parallel()
	const limit = 10
	var used atomic.Int32
	server := newHook(t, func(w http.ResponseWriter, r request) bool {
		if r.RequestURI == "/v1/account" {
			fmt.Fprintf(w, `{"limits":{"messages":%d},"stats":{"messages_remaining":%d}}`, limit, limit-used.Load())
		} else if r.Method == http.MethodPost && used.Add(1) > limit {
			w.WriteHeader(http.StatusTooManyRequests)
			fmt.Fprint(w, `{"code":42908,"http":429,"error":"limit reached: daily message quota reached"}`)
		}
		return r.Method == http.MethodGet || used.Load() > limit
	})
	b := start(t, t.TempDir(), "receivers: {phone: {ntfy: '"+server.url+"/mum'}}\nrules: {hello: {action: wave, for: 0, cooldown: 0}}")
	wavers := watch.Result{Frame: testcam.Picture(2, 112, 64)}
	for id := range 2 * limit {
		wavers.People = append(wavers.People, watch.Person{Track: detect.Track{ID: 10 + id, Box: detect.Box{X: 50, Y: 5, W: 10, H: 30}}, Action: "wave"})
	}
	b.camera.Result(&wavers, wavers.Frame, nil)
	require.Contains(t, string(server.nth(6).body), "routine alerts are held back")
	require.Contains(t, strings.Join(b.Status().Faults, "\n"), "the server's 10 messages a day")
	require.False(t, b.Status().ReachesNobody)

	for n := range 3 {
		b.report("fall", n+1)
		require.Contains(t, string(server.nth(7+n).body), "Someone has fallen")
	}
	b.report("fall", 4)
	eventually(t, "the server's words", func() bool { return strings.Contains(b.Status().Receivers[0].Error, "daily message quota reached") })
}

func TestAlertsReachNobodyUnlessAReceiverThatWorksHearsOfAFallAtOnce(t *testing.T) {
	t.Parallel()
	first, later := newHook(t, nil), newHook(t, nil)
	receivers := fmt.Sprintf("receivers: {a: {webhook: '%s'}, b: {webhook: '%s'}}\n", first.url, later.url)
	require.Equal(t, []string{room}, start(t, t.TempDir(), receivers+"rules: {quiet: {when: fall, notify: []}}").Status().Unreached)
	require.False(t, start(t, t.TempDir(), receivers+"rules: {porch: {when: fall, enabled: false}}").Status().ReachesNobody)

	b := start(t, t.TempDir(), receivers+"escalation: {to: b}")
	first.status.Store(http.StatusServiceUnavailable)
	b.Test(t.Context())
	b.Test(t.Context())
	require.True(t, b.Status().ReachesNobody)
	first.status.Store(0)
	b.awaitDelivery()
	require.Equal(t, notify.Test, first.nth(0).Kind)
}

func TestABlindCameraIsToldWithItsRemedyAndStopsTheHeartbeat(t *testing.T) {
	t.Parallel()
	receiver, heart := newHook(t, nil), newHook(t, nil)
	b := start(t, t.TempDir(), "heartbeat: {url: '"+heart.url+"', every: 1s}\nreceivers: {a: {webhook: '"+receiver.url+"'}}")
	heart.nth(0)
	b.camera.Attach(func() sight.Feed { return sight.Feed{Silence: time.Minute} }, watch.New(nil, nil))
	require.Regexp(t, `^The camera has been offline for \d+ s. A fall would not be noticed. Check its power`, receiver.await(notify.Raised).Message)
	require.True(t, slices.ContainsFunc(b.Cameras(), func(c notify.Camera) bool { return c.Fault && !c.Sight.Sees }))
	count := len(heart.taken()) + 1 // one may be on its way
	require.Never(t, func() bool { return len(heart.taken()) > count }, 2500*time.Millisecond, 100*time.Millisecond)
	b.camera.Attach(b.feed, watch.New(nil, nil))
	heart.nth(count)
}
