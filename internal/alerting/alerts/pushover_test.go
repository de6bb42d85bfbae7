package alerts_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/alerts"
)

var pushoverUser, pushoverToken = strings.Repeat("u", 30), strings.Repeat("t", 30)

// standIn is a web server whose handlers take turns.
type standIn struct {
	sync.Mutex
	url string
}

func (s *standIn) serve(t testing.TB, routes map[string]func(*http.Request) (status int, reply any)) {
	mux := http.NewServeMux()
	for pattern, handle := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.Lock()
			defer s.Unlock()
			assert.NoError(t, r.ParseForm())
			status, reply := handle(r)
			w.WriteHeader(status)
			assert.NoError(t, json.NewEncoder(w).Encode(reply))
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
}

// await waits until something holds of the server's state.
func (s *standIn) await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	eventually(t, what, func() bool {
		s.Lock()
		defer s.Unlock()
		return holds()
	})
}

type object = map[string]any

// pushoverStandIn holds watchd to pushover.net/api and pushover.net/api/receipts.
type pushoverStandIn struct {
	standIn
	messages []*pushoverMessage
}

type pushoverMessage struct {
	url.Values
	acknowledged int
	cancelled    bool
	polled       time.Time
}

func pushoverFault(form url.Values) string {
	length := func(key string) int { return utf8.RuneCountInString(form.Get(key)) }
	retry, _ := strconv.Atoi(form.Get("retry"))
	expire, _ := strconv.Atoi(form.Get("expire"))
	picture, err := base64.StdEncoding.DecodeString(form.Get("attachment_base64"))
	switch {
	case form.Get("token") != pushoverToken:
		return "application token is invalid"
	case form.Get("user") != pushoverUser:
		return "user identifier is invalid"
	case length("message") == 0 || length("message") > 1024 || length("title") > 250 || length("url") > 512 || length("url_title") > 100:
		return "a text is blank or too long"
	case !slices.Contains([]string{"-2", "-1", "0", "1", "2"}, form.Get("priority")):
		return "priority is invalid"
	case form.Get("priority") == "2" && (retry < 30 || expire < 1 || expire > 10800):
		return "retry and expire must be supplied with priority=2"
	case err != nil || len(picture) > 5_242_880 || len(picture) > 0 && form.Get("attachment_type") == "":
		return "attachment is invalid"
	}
	return ""
}

func newPushover(t testing.TB) *pushoverStandIn {
	p := &pushoverStandIn{}
	withReceipt := func(do func(*pushoverMessage) object) func(*http.Request) (int, any) {
		return func(r *http.Request) (int, any) {
			n, err := strconv.Atoi(strings.TrimSuffix(r.PathValue("receipt"), ".json"))
			if !assert.True(t, err == nil && r.FormValue("token") == pushoverToken, r.URL) {
				return http.StatusNotFound, object{"status": 0, "errors": []string{"receipt not found"}}
			}
			return http.StatusOK, do(p.messages[n])
		}
	}
	p.serve(t, map[string]func(*http.Request) (int, any){
		"POST /1/messages.json": func(r *http.Request) (int, any) {
			if fault := pushoverFault(r.PostForm); fault != "" {
				return http.StatusBadRequest, object{"status": 0, "errors": []string{fault}}
			}
			reply := object{"status": 1}
			if r.FormValue("priority") == "2" {
				reply["receipt"] = fmt.Sprintf("%030d", len(p.messages))
			}
			p.messages = append(p.messages, &pushoverMessage{Values: r.PostForm})
			return http.StatusOK, reply
		},
		"GET /1/receipts/{receipt}": withReceipt(func(m *pushoverMessage) object {
			assert.GreaterOrEqual(t, time.Since(m.polled), 5*time.Second)
			m.polled = time.Now()
			return object{"status": 1, "acknowledged": m.acknowledged, "expired": 0}
		}),
		"POST /1/receipts/{receipt}/cancel.json": withReceipt(func(m *pushoverMessage) object {
			m.cancelled = true
			return object{"status": 1}
		}),
	})
	return p
}

func (p *pushoverStandIn) receiver(name, user string) string {
	return fmt.Sprintf("%s: {pushover: %s, token: %s, server: '%s', snapshot: true}", name, user, pushoverToken, p.url)
}

func TestPushoversReceiptAcknowledgesAcrossARestartAndTheOtherPhoneStopsRinging(t *testing.T) {
	t.Parallel()
	ana, ben, state := newPushover(t), newPushover(t), t.TempDir()
	settings := fmt.Sprintf("escalation: {repeat: 1s}\nreceivers: {%s, %s}", ana.receiver("ana", pushoverUser), ben.receiver("ben", pushoverUser))
	b := start(t, state, settings)
	b.report("fall", 1)
	b.incident("a fall", withEvents(1))
	eventually(t, "both deliveries", func() bool { r := b.Status().Receivers; return r[0].Waiting+r[1].Waiting == 0 })
	b.stop()
	ana.await(t, "an emergency with a picture", func() bool {
		m := ana.messages[0]
		m.acknowledged = 1
		return m.Get("priority") == "2" && strings.HasPrefix(m.Get("attachment_base64"), "/9j/")
	})

	b = start(t, state, settings)
	b.incident("the answer", func(i alerts.Incident) bool { return i.TakenBy == "ana" })
	ben.await(t, "one alarm that is cancelled, and quiet news", func() bool {
		return len(ben.messages) == 2 && ben.messages[0].cancelled && ben.messages[1].Get("priority") == "0"
	})
}

func TestPushoversRefusalIsShownInItsOwnWords(t *testing.T) {
	t.Parallel()
	b := start(t, t.TempDir(), "receivers: {"+newPushover(t).receiver("ana", strings.Repeat("x", 30))+"}")
	require.Contains(t, b.Test(t.Context())[0].Error, "user identifier is invalid")
}
