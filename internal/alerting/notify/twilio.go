package notify

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"watchd/internal/config"
)

// twilioFlow is the script of a call, as a Studio flow. A change to it needs a new twilioFlowName.
//
//go:embed twilio.json
var twilioFlow string

const (
	twilioFlowName = "watchd alert 1"
	// longestCall covers a minute of ringing and three readings.
	longestCall = 4 * time.Minute
)

var (
	executionID = regexp.MustCompile(`FN[0-9a-fA-F]{32}`)
	// unspoken removes what Twilio would take for markup.
	unspoken = strings.NewReplacer("<", " ", ">", " ", "&", " and ", "{", " ", "}", " ")
)

// twilio calls a phone about an alarm that needs an answer, and about nothing else. The call runs as a Studio flow, whose
// key press can be fetched at once. That of a plain call goes only to a public address, or shows in its log after 15 minutes.
type twilio struct {
	*ringing
	settings config.Receiver
	flow     atomic.Pointer[string] // its SID, once known
}

func newTwilio(settings config.Receiver, box Box, trouble func(error)) *twilio {
	t := &twilio{settings: settings}
	t.ringing = newRinging(settings.Name, box, t, trouble)
	return t
}

func (t *twilio) call(ctx context.Context, path string, form url.Values, reply any) error {
	server := strings.TrimRight(cmp.Or(t.settings.Server, "https://studio.twilio.com"), "/")
	return exchange(ctx, server+"/v2/Flows"+path, form, t.settings.Username, t.settings.Password, reply)
}

// findFlow returns the account's flow, which it makes the first time.
func (t *twilio) findFlow(ctx context.Context) (string, error) {
	if sid := t.flow.Load(); sid != nil {
		return *sid, nil
	}
	type flow struct {
		SID  string
		Name string `json:"friendly_name"`
	}
	var (
		list  struct{ Flows []flow }
		found flow
	)
	if err := t.call(ctx, "?PageSize=1000", nil, &list); err != nil {
		return "", err
	}
	if i := slices.IndexFunc(list.Flows, func(f flow) bool { return f.Name == twilioFlowName }); i >= 0 {
		found = list.Flows[i]
	} else if err := t.call(ctx, "", url.Values{"FriendlyName": {twilioFlowName}, "Status": {"published"}, "Definition": {twilioFlow}}, &found); err != nil {
		return "", fmt.Errorf("making the Studio flow: %w", err)
	}
	t.flow.Store(&found.SID)
	return found.SID, nil
}

func (t *twilio) Send(ctx context.Context, a Alert) error {
	defer t.review()
	// An alert that makes no call still checks the account, so that its delivery does not hide a failure.
	flow, err := t.findFlow(ctx)
	if err != nil || a.isLateTest() || !t.box.Awaits(a.Code) || t.has(a.Code) {
		return err
	}
	parameters, _ := json.Marshal(map[string]string{"words": unspoken.Replace(a.Title + ". " + a.Message)}) // plain values
	var execution struct{ SID string }
	executions := "/" + url.PathEscape(flow) + "/Executions"
	err = t.call(ctx, executions, url.Values{"To": {t.settings.Twilio}, "From": {t.settings.From}, "Parameters": {string(parameters)}}, &execution)
	if err == nil {
		t.add(ring{Ref: executions + "/" + url.PathEscape(execution.SID), Code: a.Code, Test: a.Kind == Test, Until: time.Now().Add(longestCall)})
		return nil
	}
	busy, conflict := hasStatus(err, http.StatusConflict)
	switch {
	case !conflict:
		t.flow.Store(nil) // someone may have deleted it
	case slices.ContainsFunc(t.current(), func(r ring) bool { return !r.Test }): // the phone is on a call about another alarm
		if a.Kind != Test {
			return heldError{pollEvery}
		}
	case executionID.MatchString(busy.words): // a test, or an execution that was left active, must not block the next try
		err = cmp.Or(t.silence(ctx, executions+"/"+executionID.FindString(busy.words)), err)
	}
	return err
}

// poll reads the status first, so that a key pressed just before the end is not missed.
func (t *twilio) poll(ctx context.Context, execution string) (answered, over bool, err error) {
	var state struct {
		Status  string
		Context struct {
			Widgets struct{ Ask struct{ Digits any } }
		}
	}
	if err = t.call(ctx, execution, nil, &state); err == nil {
		err = t.call(ctx, execution+"/Context", nil, &state)
	}
	key := state.Context.Widgets.Ask.Digits
	return key != nil && key != "", state.Status == "ended", err
}

func (t *twilio) silence(ctx context.Context, execution string) error {
	return t.call(ctx, execution, url.Values{"Status": {"ended"}}, new(struct{}))
}
