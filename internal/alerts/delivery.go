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

	"watchd/internal/notify"
	"watchd/internal/store"
)

// ErrCode says that an acknowledgement code is not one of this box's.
var ErrCode = errors.New("this is no acknowledgement code of this box")

// resumeDelivery is part of a change. It makes the queues, and fills them with what was waiting.
func (h *Hub) resumeDelivery() error {
	for _, settings := range h.cfg.Receivers {
		name := settings.Name
		receiver := notify.New(settings, h, h.reporter(name+" connection"))
		h.queues[name] = notify.NewQueue(receiver, func(a notify.Alert) {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.forget(name, a.ID) // saved at the next tick: at worst a restart sends it again, with the same id
		}, h.reporter("receiver "+name))
	}
	letters, err := h.store.Outbox()
	orphans := map[string]int{}
	for _, l := range letters {
		var alert notify.Alert
		if q := h.queues[l.Receiver]; q != nil && json.Unmarshal(l.JSON, &alert) == nil {
			q.Add(alert)
		} else {
			orphans[l.Receiver]++
			h.forget(l.Receiver, l.ID)
		}
	}
	for name, count := range orphans {
		h.log.Warn(fmt.Sprintf("dropped %d alerts that waited for %q, which is no longer a receiver", count, name))
	}
	return err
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
	told := map[string]bool{}
	for _, e := range events {
		receivers := h.cfg.Told(e.Rule)
		if kind == notify.Escalated {
			receivers = nil
		}
		if e.Escalated {
			receivers = append(receivers, h.cfg.Escalation.To...)
		}
		alert := h.alert(kind, h.withFiles(e))
		text, _ := json.Marshal(alert) // plain values
		for _, name := range receivers {
			// Repeats do not pile up for a receiver that is down.
			if told[name] || kind == notify.Repeat && h.queues[name].Holds(e.ID) {
				continue
			}
			told[name] = true
			h.unsaved.Posted = append(h.unsaved.Posted, store.Letter{Receiver: name, ID: alert.ID, JSON: text})
			h.outgoing = append(h.outgoing, func() {
				if dropped := h.queues[name].Add(alert); dropped != nil {
					h.forget(name, dropped.ID)
					h.reporter("receiver " + name + " backlog")(errors.New("too many alerts wait, so the oldest are dropped"))
				}
			})
		}
	}
}

func (h *Hub) alert(kind string, e store.Event) notify.Alert {
	a := notify.Alert{ID: fmt.Sprintf("%s-%d-%s", h.ID(), e.ID, kind), Kind: kind, Box: h.name, Event: e}
	if kind == notify.Repeat {
		a.ID += strconv.Itoa(e.Repeats)
	}
	a.Title, a.Message = word(kind, h.name, e)
	if needsAnswer(e) {
		a.Code = h.code(e.ID)
	}
	if page := strings.TrimRight(h.cfg.PublicURL, "/"); page != "" {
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
func (h *Hub) Name() string { return h.name }

// ID tells this box from others with its name.
func (h *Hub) ID() string { return fmt.Sprintf("%.4x", h.sign("box")) }

// Snapshot returns an event's picture, or nil.
func (h *Hub) Snapshot(event int64) []byte {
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

// Test sends every receiver a test alert, once, and waits for their answers. Nothing is stored.
func (h *Hub) Test(ctx context.Context) []Outcome {
	h.mu.Lock()
	alert := h.alert(notify.Test, store.Event{ID: h.newID(), Time: h.now(), Action: notify.Test, Message: "This is a test. Alerts reach you"})
	h.mu.Unlock()
	outcomes := make([]Outcome, len(h.cfg.Receivers))
	var sending sync.WaitGroup
	for i, r := range h.cfg.Receivers {
		sending.Go(func() {
			outcomes[i] = Outcome{Receiver: r.Name, Delivered: true}
			if err := h.queues[r.Name].Try(ctx, alert); err != nil {
				outcomes[i] = Outcome{Receiver: r.Name, Error: h.mask(err.Error())}
			}
		})
	}
	sending.Wait()
	return outcomes
}
