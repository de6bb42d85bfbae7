package alerts

import (
	"errors"
	"time"

	"watchd/internal/alerting/store"
)

const (
	// diskLow is the action of the event that says the disk is short of room, at most once in diskLowEvery.
	diskLow      = "disk_low"
	diskLowEvery = 24 * time.Hour
	// boxFault is the action of the events that tell of any other fault of the box itself.
	boxFault = "box_fault"
)

func (h *Hub) checkDisk() {
	var trouble error
	usage := h.store.Usage()
	if usage.Low {
		trouble = errors.New("it is nearly full, so the oldest clips are being deleted; alerts go on")
	}
	h.reporter("disk")(trouble)
	defer h.change()()
	if usage.Low && time.Since(h.diskTold) > diskLowEvery {
		h.diskTold = time.Now()
		h.announce(store.Event{ID: h.newID(), Time: h.now(), Action: diskLow, Message: "The disk is nearly full, so the oldest clips are being deleted"})
	}
}

// SetFault shows a fault of the box in Status and the log, or with nil its end. Receivers get the
// news, if there is any, once for as long as it stays the same. Any token may read it, so it names no path.
func (h *Hub) SetFault(subject string, fault error, news string) {
	if h.reporter(subject)(fault); fault == nil {
		news = ""
	}
	defer h.change()()
	key := "told " + subject
	if told, _ := h.setting(key); told != news {
		if h.unsaved.Settings[key] = news; news != "" {
			h.announce(store.Event{ID: h.newID(), Time: h.now(), Action: boxFault, Message: news})
		}
	}
}
