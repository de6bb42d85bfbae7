package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"watchd/internal/config"
)

// webhook posts each alert to an address.
type webhook struct {
	settings config.Receiver
	box      Box
}

func (*webhook) Run(context.Context) {}

func (w *webhook) Send(ctx context.Context, alert Alert) error {
	body, err := w.body(alert)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.settings.Webhook, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", w.settings.ContentType)
	authorize(request, &w.settings)
	for name, value := range w.settings.Headers {
		request.Header.Set(name, value)
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header.Set("X-Watchd-Id", alert.ID)
	request.Header.Set("X-Watchd-Timestamp", now)
	if w.settings.Secret != "" {
		mac := hmac.New(sha256.New, []byte(w.settings.Secret))
		mac.Write([]byte(alert.ID + "." + now + "."))
		mac.Write(body)
		request.Header.Set("X-Watchd-Signature", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	return do(request)
}

func (w *webhook) body(a Alert) ([]byte, error) {
	if w.settings.Body == "" {
		var picture []byte
		if w.settings.SendsSnapshots() {
			picture = w.box.Snapshot(a.Event.ID)
		}
		return json.Marshal(struct {
			Alert
			Picture []byte `json:"snapshot_jpeg,omitempty"`
		}{a, picture})
	}
	e := a.Event
	values := map[string]string{
		"id": a.ID, "kind": a.Kind, "box": a.Box, "title": a.Title, "message": a.Message, "url": a.URL, "acknowledge_url": a.AcknowledgeURL,
		"event_id": strconv.FormatInt(e.ID, 10), "time": e.Time.Format(time.RFC3339), "urgent": strconv.FormatBool(e.Urgent),
		"camera": e.Camera, "action": e.Action, "rule": e.Rule, "zone": e.Zone,
	}
	return []byte(w.settings.FillBody(func(name string) string { return escape(w.settings.ContentType, values[name]) })), nil
}

// escape keeps text as text in a body of the given type.
func escape(contentType, text string) string {
	switch {
	case strings.Contains(contentType, "json"):
		quoted, _ := json.Marshal(text) // any string can be
		return string(quoted[1 : len(quoted)-1])
	case strings.Contains(contentType, "urlencoded"):
		return url.QueryEscape(text)
	case strings.Contains(contentType, "xml"), strings.Contains(contentType, "html"):
		return html.EscapeString(text)
	}
	return text
}
