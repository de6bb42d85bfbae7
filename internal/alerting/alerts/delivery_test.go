package alerts_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

func TestAWebhookIsSignedAndShapedAndNoSlowOneDelaysIt(t *testing.T) {
	t.Parallel()
	slow := newHook(t, func(_ http.ResponseWriter, r request) bool { <-r.Context().Done(); return true })
	plain, shaped, form := newHook(t, nil), newHook(t, nil), newHook(t, nil)
	b := start(t, t.TempDir(), fmt.Sprintf(`receivers:
  slow: {webhook: %s}
  plain: {webhook: %s, secret: hush, snapshot: true}
  shaped: {webhook: %s, headers: {X-Key: 7}, body: '{"text": "{{ title }}", "n": {{event_id}}}'}
  form: {webhook: %s, content_type: application/x-www-form-urlencoded, body: 'c={{camera}}'}`, slow.url, plain.url, shaped.url, form.url))
	b.report("fall", 1)

	r := plain.await(notify.Raised)
	require.Equal(t, 1, b.Status().Receivers[0].Waiting)
	mac := hmac.New(sha256.New, []byte("hush"))
	fmt.Fprintf(mac, "%s.%s.%s", r.Header.Get("X-Watchd-Id"), r.Header.Get("X-Watchd-Timestamp"), r.body)
	require.Equal(t, fmt.Sprintf("sha256=%x", mac.Sum(nil)), r.Header.Get("X-Watchd-Signature"))
	require.Contains(t, string(r.body), `"snapshot_jpeg":"/9j/`)
	require.JSONEq(t, fmt.Sprintf(`{"text": "flat 2, Mum's room: fall", "n": %d}`, r.Event.ID), string(shaped.nth(0).body))
	require.Equal(t, "7", shaped.nth(0).Header.Get("X-Key"))
	require.Equal(t, "c=Mum%27s+room", string(form.nth(0).body))

	_, exists := b.File(t.Context(), r.Event.ID, store.Clip)
	require.True(t, exists)
	b.report("down", 1)
	b.report("up", 1)
	require.Equal(t, "up", plain.await(notify.Ended).Event.EndedBy)
	require.Empty(t, b.events(store.Filter{OnlyOpen: true}))
}

func TestAnUnansweredFallRepeatsAndEscalatesUntilAcknowledged(t *testing.T) {
	t.Parallel()
	first, second := newHook(t, nil), newHook(t, nil)
	b := start(t, t.TempDir(), fmt.Sprintf("receivers: {a: {webhook: '%s'}, b: {webhook: '%s'}}\nescalation: {repeat: 1s, after: 1.5s, to: b}", first.url, second.url))
	b.report("fall", 1)
	b.report("down", 1)
	raised, repeat := first.await(notify.Raised), first.await(notify.Repeat)
	require.Equal(t, raised.Event.ID, repeat.Event.ID)
	require.NotEqual(t, raised.ID, repeat.ID)
	require.Equal(t, notify.Escalated, second.nth(0).Kind)

	require.ErrorIs(t, b.AcknowledgeCode(raised.Code+"0", "b"), alerts.ErrCode)
	require.NoError(t, b.AcknowledgeCode(second.nth(0).Code, "b"))
	first.await(notify.Acknowledged)
	second.await(notify.Acknowledged)
	count := len(first.taken())
	require.Never(t, func() bool { return len(first.taken()) > count }, 1600*time.Millisecond, 100*time.Millisecond)
	require.Len(t, b.events(store.Filter{OnlyOpen: true}), 2)

	require.NoError(t, b.CloseEvent(raised.Event.ID, "the page"))
	require.Empty(t, b.events(store.Filter{OnlyOpen: true}))
}

func TestAnAlertThatIsRefusedHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	picky := newHook(t, func(w http.ResponseWriter, r request) bool {
		if r.Event.Track == 1 {
			w.WriteHeader(http.StatusBadRequest)
		}
		return r.Event.Track == 1
	})
	b := start(t, t.TempDir(), "receivers: {a: {webhook: '"+picky.url+"'}}")
	b.report("fall", 1)
	b.report("fall", 2)
	require.Equal(t, 2, picky.nth(0).Event.Track)
}

func TestTheTestAlertAndTheStatusSayWhoIsReachedAndShowNoAddress(t *testing.T) {
	t.Parallel()
	require.True(t, start(t, t.TempDir(), "").Status().ReachesNobody)
	h := newHook(t, nil)
	b := start(t, t.TempDir(), "receivers: {a: {webhook: '"+h.url+"/secret-path'}}")
	require.Equal(t, []alerts.Outcome{{Receiver: "a", Delivered: true}}, b.Test(t.Context()))
	require.False(t, b.Status().ReachesNobody)
	h.status.Store(http.StatusNotFound)
	require.Equal(t, []alerts.Outcome{{Receiver: "a", Error: "answered 404 Not Found"}}, b.Test(t.Context()))
	require.True(t, b.Status().ReachesNobody)
	require.NotContains(t, fmt.Sprint(b.Status()), "secret-path")
	h.status.Store(http.StatusForbidden)
	require.Contains(t, b.Test(t.Context())[0].Error, "check the receiver's token")
}

func TestWarningsNameTheFallsAndRulesThatWouldGoUntold(t *testing.T) {
	for rules, want := range map[string]string{
		"a: {when: fall, hours: 22:00-06:00}":           "only in the zones or hours",
		"a: {when: fall, days: [sun]}":                  "only in the zones or hours",
		"a: {when: fall, notify: []}":                   "would reach nobody",
		"a: {when: fall, days: [sun]}, b: {when: fall}": "^$",
		"a: {action: loiter}":                           `write "when: loiter"`,
		"a: {action: kick}, b: {action: Wave}":          `^the rule "a" never fires unless "kick" is taught; the model knows wave$`,
	} {
		cfg, err := config.Parse("c.yaml", []byte("cameras: {hall: {source: a.mp4}}\nreceivers: {a: {webhook: 'http://127.0.0.1'}}\nrules: {"+rules+"}"))
		require.NoError(t, err)
		require.Regexp(t, want, strings.Join(append(alerts.Warnings(&cfg), alerts.UnknownActions(&cfg, []string{"wave"})...), "\n"), rules)
	}
}

func TestAWarningNamesRoomsThatAlertsCannotTellApart(t *testing.T) {
	for rooms, want := range map[string]string{
		"hall: {source: a.mp4}, door: {source: b.mp4, room: Hall}":             "^the cameras hall and door are in two rooms that are both called Hall",
		"hall: {source: a.mp4, room: hall}, door: {source: b.mp4, room: Hall}": "^$",
	} {
		cfg, err := config.Parse("c.yaml", []byte("cameras: {"+rooms+"}\nreceivers: {a: {webhook: 'http://127.0.0.1'}}"))
		require.NoError(t, err)
		require.Regexp(t, want, strings.Join(alerts.Warnings(&cfg), "\n"))
	}
}

func TestNtfyTakesWordsWhenItRefusesPicturesAndItsButtonAcknowledges(t *testing.T) {
	t.Parallel()
	pressed := make(chan string, 1)
	server := newHook(t, func(w http.ResponseWriter, r request) bool {
		switch {
		case r.RequestURI == "/mum-ack/json?since=all":
			fmt.Fprintln(w, `{"event":"open"}`+"\n"+`{"event":"message","message":"1-forged"}`)
			select {
			case code := <-pressed:
				fmt.Fprintf(w, `{"event":"message","message":%q}`+"\n", code)
			case <-r.Context().Done():
			}
		case r.RequestURI == "/v1/account":
			w.WriteHeader(http.StatusNotFound)
		case r.FormValue("filename") != "":
			w.WriteHeader(http.StatusBadRequest)
		default:
			return false
		}
		return true
	})
	b := start(t, t.TempDir(), "receivers: {phone: {ntfy: '"+server.url+"/mum', token: tk_1, snapshot: true}}")
	b.report("fall", 1)
	r := server.nth(0)
	require.True(t, strings.HasPrefix(string(r.body), "Someone has fallen ("), r.body)
	require.Equal(t, []string{"max", "flat 2, Mum's room: fall", "Bearer tk_1"}, []string{r.FormValue("priority"), r.FormValue("title"), r.Header.Get("Authorization")})
	var buttons []struct{ Action, URL, Body string }
	require.NoError(t, json.Unmarshal([]byte(r.FormValue("actions")), &buttons))
	require.Equal(t, server.url+"/mum-ack", buttons[0].URL)
	require.NotContains(t, r.RequestURI, "tk_1")
	pressed <- buttons[0].Body
	require.Contains(t, string(server.nth(1).body), "Acknowledged by phone")
}

func TestTheHeartbeatStopsWhileTheBoxIsUnwell(t *testing.T) {
	t.Parallel()
	h := newHook(t, nil)
	b := start(t, t.TempDir(), "heartbeat: {url: '"+h.url+"', every: 1s}")
	h.nth(1)
	b.online.Store(false)
	count := len(h.taken()) + 1 // one may be on its way
	require.Never(t, func() bool { return len(h.taken()) > count }, 2500*time.Millisecond, 100*time.Millisecond)
}

func TestAPauseAndAnOpenFaultOutlastARestart(t *testing.T) {
	t.Parallel()
	const settings = "rules: {gone: {when: offline, for: 0}}"
	state := t.TempDir()
	b := start(t, state, settings)
	b.online.Store(false)
	eventually(t, "a fault", func() bool { return b.Cameras()[0].Fault })
	require.NoError(t, b.Pause(room, time.Hour, "Ana"))
	b.stop()

	b = start(t, state, settings)
	require.Equal(t, 60, b.Cameras()[0].PauseMinutes)
	_, err := b.camera.Snapshot()
	require.Error(t, err)
	b.report("fall", 1)
	eventually(t, "the fault's end", func() bool { return !b.Cameras()[0].Fault })
	require.Len(t, b.events(store.Filter{}), 1)
	require.NoError(t, b.Pause(room, time.Millisecond, "Ana"))
	eventually(t, "the pause's end", func() bool { return b.Cameras()[0].PauseMinutes == 0 })
	b.report("fall", 2)
	eventually(t, "a fall", func() bool { return b.Cameras()[0].Fall })
}
