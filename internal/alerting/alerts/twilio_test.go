package alerts_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/alerts"
)

var (
	twilioAccount, twilioFlow = "AC" + strings.Repeat("0", 32), "FW" + strings.Repeat("0", 32)
	// widgetEvents are the transitions that Studio allows each type of widget.
	widgetEvents = map[string][]string{
		"trigger":               {"incomingMessage", "incomingCall", "incomingRequest"},
		"make-outgoing-call-v2": {"answered", "busy", "noAnswer", "failed"},
		"gather-input-on-call":  {"keypress", "speech", "timeout"},
		"say-play":              {"audioComplete"},
	}
)

// twilioStandIn holds watchd to the Flow, Execution and Execution Context resources of Studio's API, version 2.
type twilioStandIn struct {
	standIn
	flows       []object
	gather, say string // the widget that waits for a key, and its words
	calls       []*twilioCall
}

type twilioCall struct {
	to, words, key string
	ended          bool
}

func (s *twilioStandIn) define(t testing.TB, definition string) {
	var flow struct {
		Initial string `json:"initial_state"`
		States  []struct {
			Name, Type  string
			Properties  struct{ Say string }
			Transitions []struct{ Event, Next string }
		}
	}
	assert.NoError(t, json.Unmarshal([]byte(definition), &flow))
	names, used := []string{""}, []string{flow.Initial}
	for _, state := range flow.States {
		names = append(names, state.Name)
		for _, transition := range state.Transitions {
			assert.Contains(t, widgetEvents[state.Type], transition.Event)
			used = append(used, transition.Next)
		}
		if state.Type == "gather-input-on-call" {
			s.gather, s.say = state.Name, state.Properties.Say
		}
	}
	assert.Subset(t, names, used)
}

func (s *twilioStandIn) execute(r *http.Request) (int, any) {
	var data map[string]string
	number, to := regexp.MustCompile(`^\+[1-9]\d{1,14}$`), r.FormValue("To")
	if !number.MatchString(to) || !number.MatchString(r.FormValue("From")) || json.Unmarshal([]byte(r.FormValue("Parameters")), &data) != nil {
		return http.StatusBadRequest, object{"code": 20001, "message": "Invalid parameter"}
	}
	if n := slices.IndexFunc(s.calls, func(c *twilioCall) bool { return c.to == to && !c.ended }); n >= 0 {
		return http.StatusConflict, object{"code": 20409, "message": fmt.Sprintf("Execution FN%032d is already active for this contact", n)}
	}
	s.calls = append(s.calls, &twilioCall{to: to, words: strings.ReplaceAll(s.say, "{{flow.data.words}}", data["words"])})
	return http.StatusCreated, object{"sid": fmt.Sprintf("FN%032d", len(s.calls)-1), "status": "active"}
}

func newTwilio(t testing.TB) *twilioStandIn {
	s := &twilioStandIn{}
	call := func(r *http.Request) *twilioCall {
		n, err := strconv.Atoi(strings.TrimPrefix(r.PathValue("sid"), "FN"))
		assert.NoError(t, err)
		return s.calls[n]
	}
	executions := "/v2/Flows/" + twilioFlow + "/Executions"
	routes := map[string]func(*http.Request) (int, any){
		"GET /v2/Flows": func(*http.Request) (int, any) { return http.StatusOK, object{"flows": s.flows} },
		"POST /v2/Flows": func(r *http.Request) (int, any) {
			assert.Equal(t, "published", r.FormValue("Status"))
			s.define(t, r.FormValue("Definition"))
			s.flows = append(s.flows, object{"sid": twilioFlow, "friendly_name": r.FormValue("FriendlyName")})
			return http.StatusCreated, s.flows[len(s.flows)-1]
		},
		"POST " + executions: s.execute,
		"GET " + executions + "/{sid}": func(r *http.Request) (int, any) {
			return http.StatusOK, object{"status": map[bool]string{true: "ended", false: "active"}[call(r).ended], "context": object{}}
		},
		"POST " + executions + "/{sid}": func(r *http.Request) (int, any) {
			call(r).ended = assert.Equal(t, "ended", r.FormValue("Status"))
			return http.StatusOK, object{"status": "ended"}
		},
		"GET " + executions + "/{sid}/Context": func(r *http.Request) (int, any) {
			return http.StatusOK, object{"context": object{"widgets": object{s.gather: object{"Digits": call(r).key}}}}
		},
	}
	for pattern, handle := range routes {
		routes[pattern] = func(r *http.Request) (int, any) {
			if user, password, _ := r.BasicAuth(); user != twilioAccount || password != "hush" {
				return http.StatusUnauthorized, object{"code": 20003, "message": "Authenticate"}
			}
			return handle(r)
		}
	}
	s.serve(t, routes)
	return s
}

func (s *twilioStandIn) settings(password string) string {
	return fmt.Sprintf("escalation: {repeat: 1s}\nreceivers: {ana: {twilio: +44 7700 900123, from: +447700900456, username: %s, password: %s, server: '%s'}}", twilioAccount, password, s.url)
}

func TestACallIsAcknowledgedByAKeyAndNothingElseRings(t *testing.T) {
	t.Parallel()
	s, state := newTwilio(t), t.TempDir()
	s.calls = []*twilioCall{{to: "+447700900123"}} // left active by a crash
	b := start(t, state, s.settings("hush"))
	b.report("fall", 1)
	s.await(t, "a call", func() bool { return len(s.calls) == 2 })
	eventually(t, "its delivery", func() bool { return b.Status().Receivers[0].Waiting == 0 })
	b.stop()
	s.await(t, "the words", func() bool {
		s.calls[1].key, s.calls[1].ended = "1", true
		return strings.Contains(s.calls[1].words, "Mum's room: fall. Someone has fallen")
	})

	b = start(t, state, s.settings("hush"))
	i := b.incident("the answer", func(i alerts.Incident) bool { return i.TakenBy == "ana" })
	require.NoError(t, b.CloseEvent(i.ID, "Ana"))
	eventually(t, "the news", func() bool { return b.Status().Receivers[0].Waiting == 0 })
	require.Empty(t, b.Test(t.Context())[0].Error)
	s.await(t, "one flow, and no call but the test's", func() bool {
		return len(s.flows) == 1 && len(s.calls) == 3 && strings.Contains(s.calls[2].words, "This is a test")
	})
}

func TestACallThatEndsWithoutAKeyIsMadeAgain(t *testing.T) {
	t.Parallel()
	s := newTwilio(t)
	b := start(t, t.TempDir(), s.settings("hush"))
	b.report("fall", 1)
	s.await(t, "a second call", func() bool {
		if len(s.calls) > 0 {
			s.calls[0].ended = true
		}
		return len(s.calls) == 2
	})
	require.True(t, b.incident("the fall", withEvents(1)).Alarm)
	require.Contains(t, start(t, t.TempDir(), s.settings("wrong")).Test(t.Context())[0].Error, "401 Unauthorized")
}
