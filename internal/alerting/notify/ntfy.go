package notify

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"watchd/internal/config"
)

const (
	// ntfySilence is how long a subscription may be silent. The server sends a keep-alive every 45 s.
	ntfySilence = 2 * time.Minute
	// ntfyRetry is gentle on the server's request limit, which alerts share.
	ntfyRetry = 30 * time.Second
	// ntfyBandwidth is the code of the one 429 that is only about attachments.
	ntfyBandwidth = 42905
)

// ntfy publishes to a topic. A phone's Acknowledge button publishes the event's code to a second
// topic that watchd listens to, so the phone need not be able to reach the box.
type ntfy struct {
	settings  config.Receiver
	box       Box
	trouble   func(error)
	allowance *allowance

	mu                   sync.Mutex
	listening, rationing error // the two things that can be wrong between alerts
}

// report sets one of the receiver's troubles, and tells of them both.
func (n *ntfy) report(trouble *error, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if *trouble = err; n.listening != nil && n.rationing != nil {
		n.trouble(fmt.Errorf("%w; %w", n.rationing, n.listening))
	} else {
		n.trouble(cmp.Or(n.listening, n.rationing))
	}
}

// topic returns the topic's address with an ending, and without a password.
func (n *ntfy) topic(ending string) string {
	address, _ := url.Parse(n.settings.Ntfy) // it has been checked
	address.User, address.Fragment = nil, ""
	return strings.TrimRight(address.String(), "/") + ending
}

func (n *ntfy) Send(ctx context.Context, a Alert) error {
	if err := n.ration(ctx, a); err != nil {
		return err
	}
	// Parameters go in the query, which unlike a header can carry any text.
	query := url.Values{"title": {a.Title}, "priority": {"default"}}
	switch {
	case a.Code != "":
		button, _ := json.Marshal([]map[string]any{{ // plain values
			"action": "http", "label": "Acknowledge", "method": http.MethodPost, "url": n.topic("-ack"), "body": a.Code, "clear": true,
		}})
		query.Set("actions", string(button))
		if query.Set("priority", "max"); a.isLateTest() {
			query.Set("priority", "low")
		}
		query.Set("tags", "rotating_light")
	case a.Kind == Raised:
		query.Set("priority", "high")
	}
	if a.URL != "" {
		query.Set("click", a.URL)
	}
	if picture := a.picture(&n.settings, n.box); picture != nil {
		err := n.publish(ctx, query.Encode()+"&"+url.Values{"filename": {"snapshot.jpg"}, "message": {a.Message}}.Encode(), picture)
		// A server may take no attachments, or no more today. The words must still get there.
		if reply, ok := errors.AsType[*statusError](err); !ok || reply.status == http.StatusTooManyRequests && reply.code != ntfyBandwidth && reply.code != 0 {
			return err
		}
	}
	return n.publish(ctx, query.Encode(), []byte(a.Message))
}

func (n *ntfy) publish(ctx context.Context, query string, body []byte) error {
	err := drain(n.request(ctx, http.MethodPost, n.topic("?"+query), body))
	if err == nil {
		n.allowance.spend(1)
	}
	return err
}

func (n *ntfy) request(ctx context.Context, method, address string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	authorize(request, &n.settings)
	return open(request)
}

func (n *ntfy) Run(ctx context.Context) {
	var renewing sync.WaitGroup
	defer renewing.Wait()
	renewing.Go(func() {
		for sleep(ctx, time.Until(today().Add(day))) {
			n.report(&n.rationing, nil)
		}
	})
	for wait := ntfyRetry; ; {
		started := time.Now()
		err := n.listen(ctx)
		if err != nil && ctx.Err() == nil {
			n.report(&n.listening, fmt.Errorf("cannot listen for the Acknowledge button: %w", err))
		}
		// Refusals count towards a ban, which would stop the alerts too.
		if _, counted := hasStatus(err, http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests); counted {
			wait = min(4*wait, lastBackoff)
		} else {
			wait = ntfyRetry
		}
		if !sleep(ctx, max(time.Second, wait-time.Since(started))) {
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
	body, err := n.request(ctx, http.MethodGet, n.topic("-ack/json?since=all"), nil)
	if err != nil {
		return err
	}
	defer body.Close()
	n.report(&n.listening, nil)
	for lines := bufio.NewScanner(body); lines.Scan(); silence.Reset(ntfySilence) {
		var line struct{ Event, Message string }
		if json.Unmarshal(lines.Bytes(), &line) == nil && line.Event == "message" {
			_ = n.box.AcknowledgeCode(line.Message, n.settings.Name) // other boxes may share the topic
		}
	}
	return nil
}
