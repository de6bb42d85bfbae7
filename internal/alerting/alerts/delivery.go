package alerts

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

// ErrCode says that an acknowledgement code is not one of this box's.
var ErrCode = errors.New("this is no acknowledgement code of this box")

func (h *Hub) newQueue(name string) *notify.Queue {
	return notify.NewQueue(nil, func(a notify.Alert) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.forget(name, a.ID) // saved at the next tick: at worst a restart sends it again, with the same id
	}, h.reporter("receiver "+name))
}

// resumeDelivery is part of a change. It fills the queues with what was waiting.
func (h *Hub) resumeDelivery() error {
	letters, err := h.store.Outbox()
	orphans := map[string]int{}
	for _, l := range letters {
		var alert notify.Alert
		if q := h.setup.Load().queues[l.Receiver]; q != nil && json.Unmarshal(l.JSON, &alert) == nil {
			alert.Event = h.store.Named(alert.Event)
			q.Add(alert)
		} else {
			orphans[l.Receiver]++
			h.forget(l.Receiver, l.ID)
		}
	}
	h.warnOfDropped(orphans)
	return err
}

func (h *Hub) warnOfDropped(counts map[string]int) {
	for name, count := range counts {
		h.log.Warn(fmt.Sprintf("dropped %d alerts that waited for %q, which is no longer a receiver", count, name))
	}
}

// forget takes a letter out of the outbox, or keeps it from getting there.
func (h *Hub) forget(receiver, id string) {
	if i := slices.IndexFunc(h.unsaved.Posted, func(l store.Letter) bool { return l.Receiver == receiver && l.ID == id }); i >= 0 {
		h.unsaved.Posted = slices.Delete(h.unsaved.Posted, i, i+1)
	} else {
		h.unsaved.Delivered = append(h.unsaved.Delivered, store.Letter{Receiver: receiver, ID: id})
	}
}

// post is part of a change. Of several events, each receiver hears of the first that concerns it.
func (h *Hub) post(kind string, events ...store.Event) {
	s, told := h.setup.Load(), map[string]bool{}
	for _, e := range events {
		alert := h.alert(kind, h.withFiles(e))
		for _, name := range s.concerned(alert) {
			// Repeats do not pile up for a receiver that is down.
			if !told[name] && (kind != notify.Repeat || !s.queues[name].Holds(e.ID)) {
				told[name] = true
				h.send(name, alert)
			}
		}
	}
}

// concerned returns the receivers that an alert is for.
func (s *setup) concerned(alert notify.Alert) (receivers []string) {
	if alert.Kind != notify.Escalated {
		receivers = s.Told(alert.Event.Rule)
	}
	if alert.Event.Escalated {
		receivers = append(receivers, s.Escalation.To...)
	}
	return receivers
}

// send is part of a change.
func (h *Hub) send(receiver string, alert notify.Alert) {
	text, _ := json.Marshal(alert) // plain values
	h.unsaved.Posted = append(h.unsaved.Posted, store.Letter{Receiver: receiver, ID: alert.ID, JSON: text})
	h.outgoing = append(h.outgoing, func() {
		if dropped := h.setup.Load().queues[receiver].Add(alert); dropped != nil {
			h.forget(receiver, dropped.ID)
			h.reporter("receiver " + receiver + " backlog")(errors.New("too many alerts wait, so the oldest are dropped"))
		}
	})
}

func (h *Hub) alert(kind string, e store.Event) notify.Alert {
	a := notify.Alert{ID: fmt.Sprintf("%s-%d-%s", h.ID(), e.ID, kind), Kind: kind, Box: h.Name(), Event: e}
	if kind == notify.Repeat {
		a.ID += strconv.Itoa(e.Repeats)
	}
	a.Title, a.Message = word(kind, h.Name(), e)
	if needsAnswer(e) {
		a.Code = h.code(e.ID)
	}
	if page := strings.TrimRight(h.setup.Load().PublicURL, "/"); page != "" {
		if a.URL = page + "/"; kind != notify.Test {
			a.URL += fmt.Sprint("#events/", e.ID)
		}
		if a.Code != "" {
			a.AcknowledgeURL = page + "/acknowledge/" + a.Code
		}
	}
	return a
}

func (h *Hub) sign(text string) []byte {
	mac := hmac.New(sha256.New, []byte(h.key))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func (h *Hub) code(id int64) string {
	return fmt.Sprintf("%d-%.16x", id, h.sign(fmt.Sprint("acknowledge ", id)))
}

// AcknowledgeCode acknowledges the event whose alert carried the code.
func (h *Hub) AcknowledgeCode(code, by string) error {
	number, _, _ := strings.Cut(code, "-")
	id, _ := strconv.ParseInt(number, 10, 64) // anything else fails the comparison
	if !hmac.Equal([]byte(code), []byte(h.code(id))) {
		return ErrCode
	}
	return h.Acknowledge(id, by)
}

// Name returns the box's name.
func (h *Hub) Name() string { return h.setup.Load().name }

// ID tells this box from others, whatever their names.
func (h *Hub) ID() string { return h.setup.Load().Identity.Box }

// Node returns what Home Assistant knows the box by.
func (h *Hub) Node() string { return h.setup.Load().Identity.Node }

// Snapshot returns an event's picture for a receiver, or nil. It is the only way for one to get there.
// A real picture stays on the box once its camera is in privacy mode, or has been removed.
func (h *Hub) Snapshot(event int64) []byte {
	e, err := h.Event(event)
	shown := func(c config.Camera) bool { return c.ID == e.CameraID && !c.Privacy }
	if err != nil || !e.Privacy && !slices.ContainsFunc(h.setup.Load().Cameras, shown) {
		return nil
	}
	path, _ := h.store.Path(event, store.Snapshot)
	picture, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return picture
}

// Outcome is how a test alert fared at one receiver.
type Outcome struct {
	Receiver  string `json:"receiver"`
	Delivered bool   `json:"delivered"`
	Error     string `json:"error,omitempty"`
}

// Test sends every receiver a test alert, and waits for their first answers. Nothing is stored.
func (h *Hub) Test(ctx context.Context) []Outcome {
	h.mu.Lock()
	alert := h.alert(notify.Test, store.Event{ID: h.newID(), Time: h.now(), Action: notify.Test, Message: "This is a test. Alerts reach you"})
	h.mu.Unlock()
	s := h.setup.Load()
	outcomes := make([]Outcome, len(s.Receivers))
	var sending sync.WaitGroup
	for i, r := range s.Receivers {
		sending.Go(func() {
			outcomes[i] = Outcome{Receiver: r.Name, Delivered: true}
			if err := s.queues[r.Name].Test(ctx, alert); err != nil {
				outcomes[i] = Outcome{Receiver: r.Name, Error: h.mask(err.Error())}
			}
		})
	}
	sending.Wait()
	return outcomes
}
