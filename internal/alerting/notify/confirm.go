package notify

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/eclipse/paho.golang/packets"
	paho5 "github.com/eclipse/paho.golang/paho"
	paho "github.com/eclipse/paho.mqtt.golang"
)

// In MQTT 3, which every broker speaks, a broker acknowledges even a message that its access list drops,
// or that nobody listens to. MQTT 5 says what became of it. So a message that must arrive goes over a
// brief MQTT 5 connection of its own. Where that fails, it counts as sent once it has come back to watchd.

// confirmPatience is for each of those two ways.
const confirmPatience = 3 * time.Second

var errDenied = errors.New("the broker refuses it")

// confirm publishes a message, without retaining it. Heard is false if the broker says that nobody has subscribed.
func (m *mqtt) confirm(ctx context.Context, client paho.Client, topic string, payload []byte) (heard bool, err error) {
	if heard, err = m.publishAndAsk(ctx, topic, payload); err == nil {
		return heard, nil
	}
	switch {
	case m.publishAndEcho(ctx, client, topic, payload): // an access list may go by the client's ID
		return true, nil
	case errors.Is(err, errDenied):
		return false, fmt.Errorf("cannot publish to %s: %w; let this user write to watchd/# in the broker's access list", topic, err)
	case !client.IsConnectionOpen():
		return false, errNotConnected
	}
	return false, fmt.Errorf("the broker did not pass on a message to %s; let this user read and write watchd/# in its access list", topic)
}

func (m *mqtt) publishAndAsk(ctx context.Context, topic string, payload []byte) (heard bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, confirmPatience)
	defer cancel()
	broker, dial := m.broker(), new(net.Dialer).DialContext
	if broker.Scheme == "mqtts" {
		dial = new(tls.Dialer).DialContext
	}
	conn, err := dial(ctx, "tcp", broker.Host)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })() // ends a write that hangs
	username, password := m.settings.Credentials()
	client := paho5.NewClient(paho5.ClientConfig{Conn: packets.NewThreadSafeConn(conn)})
	if _, err := client.Connect(ctx, &paho5.Connect{
		ClientID: m.clientID() + "-" + rand.Text()[:4], CleanStart: true,
		Username: username, UsernameFlag: username != "", Password: []byte(password), PasswordFlag: username != "" && password != "",
	}); err != nil {
		return false, err
	}
	defer func() { _ = client.Disconnect(&paho5.Disconnect{}) }() // the answer is in by then
	reply, err := client.Publish(ctx, &paho5.Publish{Topic: topic, QoS: atLeastOnce, Payload: payload})
	if err != nil && reply != nil {
		return false, fmt.Errorf("%w (reason code 0x%02x)", errDenied, reply.ReasonCode)
	} else if err != nil {
		return false, err
	}
	return reply.ReasonCode != packets.PubackNoMatchingSubscribers, nil
}

func (m *mqtt) publishAndEcho(ctx context.Context, client paho.Client, topic string, payload []byte) bool {
	m.echoing.Lock() // a client has one handler for a topic
	defer m.echoing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, confirmPatience)
	defer cancel()
	back := make(chan struct{})
	came := sync.OnceFunc(func() { close(back) })
	subscribed := client.Subscribe(topic, atLeastOnce, func(_ paho.Client, message paho.Message) {
		if !message.Retained() && bytes.Equal(message.Payload(), payload) {
			came()
		}
	})
	defer client.Unsubscribe(topic)
	_ = await(ctx, subscribed) // others may get the message even if watchd may not
	client.Publish(topic, atLeastOnce, false, payload)
	select {
	case <-back:
		return true
	case <-ctx.Done():
		return false
	}
}
