package alerts

import (
	"slices"
	"strings"
	"time"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/routine/days"
)

const (
	morningKey = "morning"
	// morningLate is how long after its time the message is still sent, by a box that was off.
	morningLate = 3 * time.Hour
	// morningBytes is what every kind of receiver takes whole. Many rooms go in several messages.
	morningBytes = 900
)

// sendMorning sends the morning message if it is due, once a day even across restarts.
func (h *Hub) sendMorning() {
	s, now := h.setup.Load(), h.now()
	if s.Morning.At == "" {
		return
	}
	due := s.Morning.At.Last(now)
	date := due.Format(time.DateOnly)
	h.mu.Lock()
	sent, _ := h.setting(morningKey) // the store's trouble is reported elsewhere, and twice is better than never
	h.mu.Unlock()
	if sent == date || now.Sub(due) > morningLate {
		return
	}
	messages := h.morningMessages(s, due)
	receivers := []string(s.Morning.Notify)
	if receivers == nil {
		receivers = s.Told("")
	}
	defer h.change()()
	h.unsaved.Settings[morningKey] = date
	for _, message := range messages {
		alert := h.alert(notify.Morning, store.Event{ID: h.newID(), Time: now, Action: notify.Morning, Message: message}, "")
		alert.Title, alert.Message = s.name+", "+due.Format("Monday")+" morning", message
		if page, _, found := strings.Cut(alert.URL, "#"); found {
			alert.URL = page + "#days"
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(receivers))) {
			if h.setup.Load().queues[name] != nil { // the file may have been edited meanwhile
				h.send(name, alert)
			}
		}
	}
}

// morningMessages gives each room a line about the night that ended on the date of due.
func (h *Hub) morningMessages(s *setup, due time.Time) (messages []string) {
	var lines, names []string
	told, night := map[string]bool{}, days.Name(time.Date(due.Year(), due.Month(), due.Day(), 0, 0, 0, 0, due.Location()))
	for _, camera := range s.Cameras {
		room := s.RoomOf(&camera)
		if told[room.ID] || s.Morning.Cameras != nil && !slices.Contains(s.Morning.Cameras, camera.Name) {
			continue
		}
		line := days.NothingSeen
		latest, err := h.Days(camera.Name, 3)
		if i := slices.IndexFunc(latest, func(d days.Day) bool { return d.Day == night }); err != nil {
			line = "The record cannot be read."
		} else if i >= 0 {
			line = latest[i].Summary
		}
		told[room.ID], lines, names = true, append(lines, line), append(names, room.Name)
	}
	for i, line := range lines {
		if len(s.Cameras) > 1 {
			line = names[i] + ": " + line
		}
		if last := len(messages) - 1; last >= 0 && len(messages[last])+len(line) < morningBytes {
			messages[last] += "\n" + line
		} else {
			messages = append(messages, line)
		}
	}
	return messages
}
