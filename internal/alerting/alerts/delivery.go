package alerts

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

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

// post is part of a change, for events that have no incident. Of several events, each receiver hears of the first that concerns it.
func (h *Hub) post(kind string, events ...store.Event) {
	s, told := h.setup.Load(), map[string]bool{}
	for _, e := range events {
		alert := h.alert(kind, h.withFiles(e), "")
		for _, name := range s.concerned(alert) {
			if !told[name] {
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
		receivers = append(receivers, s.Escalation.Receivers()...)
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

// alert gives an alert with a claim the code to acknowledge it.
func (h *Hub) alert(kind string, e store.Event, claim string) notify.Alert {
	a := notify.Alert{ID: fmt.Sprintf("%s-%d-%s", h.ID(), e.ID, kind), Kind: kind, Box: h.Name(), Event: e}
	a.Title, a.Message = word(kind, h.Name(), e)
	if claim != "" {
		a.Code = h.code(claim)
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

// Remember keeps a receiver's text across restarts. An empty one is forgotten.
func (h *Hub) Remember(key, text string) {
	defer h.change()()
	h.unsaved.Settings["receiver "+key] = text
}

// Recall returns what Remember has kept.
func (h *Hub) Recall(key string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	text, _ := h.setting("receiver " + key) // the store's trouble is reported elsewhere
	return text
}
