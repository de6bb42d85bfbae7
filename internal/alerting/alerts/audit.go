package alerts

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

const (
	// Downloaded is what the log says of a clip, a list or a model that someone has fetched.
	Downloaded = "downloaded"
	// sameDownload folds the many requests of one viewing into one entry.
	sameDownload = 10 * time.Minute
	// byFile has edited the configuration outside the page, where watchd cannot tell who did.
	byFile = "the configuration file"
)

// EventName is how the log names an event.
func EventName(id int64) string { return fmt.Sprint("event ", id) }

// record is part of a change. It adds to the box's log of who did what.
func (h *Hub) record(what, by, about, note string) {
	h.unsaved.Log = append(h.unsaved.Log, store.Entry{Time: h.now(), What: what, By: by, About: about, Note: note})
}

// Record adds to the box's log of who did what.
func (h *Hub) Record(what, by, about, note string) {
	defer h.change()()
	if what == Downloaded {
		maps.DeleteFunc(h.downloads, func(_ [2]string, at time.Time) bool { return time.Since(at) > sameDownload })
		if _, known := h.downloads[[2]string{by, about}]; known {
			return
		}
		h.downloads[[2]string{by, about}] = time.Now()
	}
	h.record(what, by, about, note)
}

// Entries returns the box's log, newest first.
func (h *Hub) Entries(f store.Filter) ([]store.Entry, error) { return h.store.Log(f) }

// differences is part of a change. It returns the keys whose values differ from those last given under a name,
// in this run or an earlier one. The first values differ from nothing. Only signatures of them are stored.
func (h *Hub) differences(name string, values map[string]string) (keys []string) {
	before, now := map[string]string{}, map[string]string{}
	for key, value := range values {
		now[key] = fmt.Sprintf("%.8x", h.sign(key+"="+value))
	}
	text, err := h.setting(name)
	next, _ := json.Marshal(now) // plain values
	if err != nil || text == string(next) {
		return nil
	}
	if h.unsaved.Settings[name] = string(next); json.Unmarshal([]byte(text), &before) != nil {
		return nil
	}
	all := maps.Clone(now)
	maps.Copy(all, before)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool { return before[key] == now[key] })
}

// recordConfiguration is part of a change. It names the keys that have changed, and never their values.
func (h *Hub) recordConfiguration(cfg *config.Config) {
	const most = 20 // keys in one entry
	keys := h.differences("configuration", cfg.Values())
	if len(keys) > most {
		keys = append(keys[:most], fmt.Sprint("and ", len(keys)-most, " more"))
	}
	by := byFile
	if editor := h.editor.Load(); editor != nil {
		by = *editor
	}
	if len(keys) > 0 {
		h.record("changed", by, "the configuration", strings.Join(keys, ", "))
	}
}

// Edit saves a change in the configuration file and applies it, one at a time, and logs it under a name.
func (h *Hub) Edit(by string, edit func(*config.Draft) error) error {
	h.editing.Lock()
	defer h.editing.Unlock()
	h.editor.Store(&by)
	defer h.editor.Store(nil)
	if err := config.Save(h.setup.Load().Path, edit); err != nil {
		return err
	}
	if err := h.Reload(); err != nil {
		return fmt.Errorf("saved, but not in force until the file is mended: %w", err)
	}
	return nil
}

// RecordTokens logs how the tokens differ from the last that it was given. Each has a description, by its name.
func (h *Hub) RecordTokens(tokens map[string]string, by string) {
	defer h.change()()
	for _, name := range h.differences("tokens", tokens) {
		if role, exists := tokens[name]; exists {
			h.record("made", by, "the token "+name, role)
		} else {
			h.record("revoked", by, "the token "+name, "")
		}
	}
}
