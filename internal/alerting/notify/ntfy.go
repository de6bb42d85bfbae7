package notify

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"watchd/internal/config"
)

const (
	// ntfySilence is how long a subscription may be silent. The server sends a keep-alive every 45 s.
	ntfySilence = 2 * time.Minute
	// ntfyRetry is gentle on the server's request limit, which alerts share.
	ntfyRetry = 30 * time.Second
)

// ntfy publishes to a topic. A phone's Acknowledge button publishes the event's code to a second
// topic that watchd listens to, so the phone need not be able to reach the box.
type ntfy struct {
	settings config.Receiver
	box      Box
	trouble  func(error)
}

// topic returns the topic's address with an ending, and without a password.
func (n *ntfy) topic(ending string) string {
	address, _ := url.Parse(n.settings.Ntfy) // it has been checked
	address.User, address.Fragment = nil, ""
	return strings.TrimRight(address.String(), "/") + ending
}

func (n *ntfy) Send(ctx context.Context, a Alert) error {
	// Parameters go in the query, which unlike a header can carry any text.
	query := url.Values{"title": {a.Title}, "priority": {"default"}}
	switch {
	case a.Code != "":
		button, _ := json.Marshal([]map[string]any{{ // plain values
			"action": "http", "label": "Acknowledge", "method": http.MethodPost, "url": n.topic("-ack"), "body": a.Code, "clear": true,
		}})
		query.Set("actions", string(button))
		query.Set("priority", "max")
		query.Set("tags", "rotating_light")
	case a.Kind == Test:
		query.Set("priority", "max") // so that the user hears what a fall will sound like
	case a.Kind == Raised:
		query.Set("priority", "high")
	}
	if a.URL != "" {
		query.Set("click", a.URL)
	}
	if n.settings.SendsSnapshots() && (a.Kind == Raised || a.Kind == Escalated) {
		if picture := n.box.Snapshot(a.Event.ID); picture != nil {
			err := n.publish(ctx, query.Encode()+"&"+url.Values{"filename": {"snapshot.jpg"}, "message": {a.Message}}.Encode(), picture)
			// A server may take no attachments, or no more today. The words must still get there.
			if !errors.As(err, new(statusError)) {
				return err
			}
		}
	}
	return n.publish(ctx, query.Encode(), []byte(a.Message))
}

func (n *ntfy) publish(ctx context.Context, query string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.topic("?"+query), bytes.NewReader(body))
	if err != nil {
		return err
	}
	authorize(request, &n.settings)
	return do(request)
}

func (n *ntfy) Run(ctx context.Context) {
	for {
		started := time.Now()
		if err := n.listen(ctx); err != nil && ctx.Err() == nil {
			n.trouble(fmt.Errorf("cannot listen for the Acknowledge button: %w", err))
		}
		if !sleep(ctx, max(time.Second, ntfyRetry-time.Since(started))) {
			return
		}
	}
}

// listen asks for past messages too: a button may have been pressed while the box was cut off,
// and an old code does nothing.
func (n *ntfy) listen(ctx context.Context) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	silence := time.AfterFunc(ntfySilence, hangUp)
	defer silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, n.topic("-ack/json?since=all"), nil)
	if err != nil {
		return err
	}
	authorize(request, &n.settings)
	body, err := open(request)
	if err != nil {
		return err
	}
	defer body.Close()
	n.trouble(nil)
	for lines := bufio.NewScanner(body); lines.Scan(); silence.Reset(ntfySilence) {
		var line struct{ Event, Message string }
		if json.Unmarshal(lines.Bytes(), &line) == nil && line.Event == "message" {
			_ = n.box.AcknowledgeCode(line.Message, n.settings.Name) // other boxes may share the topic
		}
	}
	return nil
}
