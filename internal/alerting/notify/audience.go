package notify

import (
	"context"
	"errors"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

const (
	// firstCheck gives Home Assistant time to subscribe to a box that it has just discovered.
	firstCheck = 5 * time.Second
	// audienceRetry is how often a broker is asked again while it has no listener, or refuses messages.
	audienceRetry = 15 * time.Second
)

var (
	errAssistantOffline = errors.New("the broker works, but Home Assistant has gone offline")
	errNobodyListens    = errors.New("the broker works, but nothing listens to watchd there; start Home Assistant, and check its MQTT integration")
)

// followAssistant listens for Home Assistant's last will and birth messages, and signals each.
// It starts by assuming the best, since a birth may have been missed while there was no connection.
func (m *mqtt) followAssistant(client paho.Client) <-chan struct{} {
	news := make(chan struct{}, 1)
	m.assistantOffline.Store(false)
	if prefix, on := m.discoveryPrefix(); on {
		client.Subscribe(prefix+"/status", atLeastOnce, func(_ paho.Client, message paho.Message) {
			m.assistantOffline.Store(string(message.Payload()) == offline)
			signal(news)
		})
	}
	return news
}

// checkAudience returns why Home Assistant would not learn of a fall. While it runs, it subscribes to the
// box's status. Anyone else subscribes only to alerts, and cannot be looked for without sending one.
func (m *mqtt) checkAudience(ctx context.Context, client paho.Client) error {
	if m.assistantOffline.Load() {
		return errAssistantOffline
	}
	heard, err := m.confirm(ctx, client, m.root+"/status", []byte(online))
	if err == nil && !heard {
		return errNobodyListens
	}
	return err
}

// reportAudience tells of trouble before an alert meets it, and reports whether there is any.
func (m *mqtt) reportAudience(ctx context.Context, client paho.Client) (failing bool) {
	err := m.checkAudience(ctx, client)
	if _, on := m.discoveryPrefix(); errors.Is(err, errNobodyListens) && (!on || m.alertsHeard.Load()) {
		err = nil
	}
	if ctx.Err() == nil {
		m.trouble(err)
	}
	return err != nil
}

// deliver publishes an alert, and returns nil once it has reached someone. While Home Assistant is offline,
// other subscribers get the alert once, and it then waits to be published again.
func (m *mqtt) deliver(ctx context.Context, client paho.Client, id string, payload []byte) error {
	away := m.assistantOffline.Load()
	if _, published := m.awaitingAssistant.Load(id); published && away {
		return errAssistantOffline
	}
	heard, err := m.confirm(ctx, client, m.root+"/alerts", payload)
	if err != nil {
		return err
	}
	if m.alertsHeard.Store(heard); away {
		m.awaitingAssistant.Store(id, nil)
		return errAssistantOffline
	}
	m.awaitingAssistant.Clear()
	if !heard {
		if err := m.checkAudience(ctx, client); err != nil { // its Fall sensor needs no subscription to alerts
			return err
		}
	}
	m.trouble(nil)
	return nil
}
