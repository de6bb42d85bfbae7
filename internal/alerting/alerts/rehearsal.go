package alerts

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
)

const testClaim = "test."

// Rehearsal is when a receiver was last sent a test alert, and when it last acknowledged one.
type Rehearsal struct {
	Tested   time.Time `json:"tested,omitzero"`
	Answered time.Time `json:"answered,omitzero"`
}

func rehearsalKey(receiver string) string { return "test " + receiver }

// rehearsal needs the hub locked.
func (h *Hub) rehearsal(receiver string) (r Rehearsal) {
	text, _ := h.setting(rehearsalKey(receiver))
	_ = json.Unmarshal([]byte(text), &r) // without one, it has not been tested
	return r
}

func (h *Hub) setRehearsal(receiver string, r Rehearsal) {
	text, _ := json.Marshal(r) // plain values
	h.unsaved.Settings[rehearsalKey(receiver)] = string(text)
}

// claimOf differs between receivers, so that an answer through a link tells whose it is.
func (h *Hub) claimOf(receiver string, r Rehearsal) string {
	return fmt.Sprintf("%s%d.%.4x", testClaim, r.Tested.UnixMilli(), h.sign(receiver))
}

// testOf returns the receiver whose last test has a claim, and whether that is still unanswered.
func (h *Hub) testOf(claim string) (receiver string, r Rehearsal, awaited bool) {
	for _, candidate := range h.setup.Load().Receivers {
		if r = h.rehearsal(candidate.Name); h.claimOf(candidate.Name, r) == claim {
			return candidate.Name, r, r.Answered.Before(r.Tested)
		}
	}
	return "", Rehearsal{}, false
}

// answerTest is part of a change.
func (h *Hub) answerTest(claim string) {
	if receiver, r, awaited := h.testOf(claim); awaited {
		r.Answered = h.now()
		h.setRehearsal(receiver, r)
		h.record(didAcknowledge, receiver, "a test alert", "")
	}
}

// Outcome is how a test alert fared at one receiver.
type Outcome struct {
	Receiver  string `json:"receiver"`
	Delivered bool   `json:"delivered"`
	Error     string `json:"error,omitempty"`
}

// Test sends every receiver a test alert that can be acknowledged, and waits until each has taken or refused it. No event is stored.
func (h *Hub) Test(ctx context.Context) []Outcome {
	done, s := h.change(), h.setup.Load()
	e := store.Event{ID: h.newID(), Time: h.now(), Action: notify.Test, Message: "This is a test. Acknowledge it, to show that your answer gets back"}
	alerts := make([]notify.Alert, len(s.Receivers))
	for i, receiver := range s.Receivers {
		r := h.rehearsal(receiver.Name)
		r.Tested = e.Time
		h.setRehearsal(receiver.Name, r)
		alerts[i] = h.alert(notify.Test, e, h.claimOf(receiver.Name, r))
	}
	done()
	outcomes := make([]Outcome, len(s.Receivers))
	var sending sync.WaitGroup
	for i, r := range s.Receivers {
		sending.Go(func() {
			outcomes[i] = Outcome{Receiver: r.Name, Delivered: true}
			if err := s.queues[r.Name].Test(ctx, alerts[i]); err != nil {
				outcomes[i] = Outcome{Receiver: r.Name, Error: h.mask(err.Error())}
			}
		})
	}
	sending.Wait()
	return outcomes
}
