package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"

	"github.com/wneessen/go-mail"

	"watchd/internal/config"
)

// email hands each alert to a mail server, over a connection of its own.
type email struct {
	settings config.Receiver
	box      Box
}

func (*email) Run(context.Context) {}

func (e *email) Send(ctx context.Context, a Alert) error {
	message, err := e.message(a)
	if err != nil {
		return err
	}
	client, err := e.client()
	if err == nil {
		err = client.DialWithContext(ctx)
	}
	if err != nil {
		return err
	}
	defer client.Close() // a failure to say goodbye must not send the message twice
	err = client.Send(message)
	if refusal, ok := errors.AsType[*mail.SendError](err); ok && !refusal.IsTemp() && refusal.ErrorCode()/100 == 5 {
		return refusedError{err}
	}
	return err
}

func (e *email) message(a Alert) (*mail.Msg, error) {
	m := mail.NewMsg()
	if err := errors.Join(m.From(e.settings.From), m.To(e.settings.To...)); err != nil {
		return nil, err
	}
	m.Subject(a.Title)
	m.SetUserAgent("watchd")
	m.SetMessageIDWithValue(a.ID + "." + digest(e.settings.Name) + "@watchd.invalid") // so that one sent twice shows once
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	body := a.Message + "\n"
	if a.Code != "" {
		m.SetImportance(mail.ImportanceHigh)
	}
	if a.AcknowledgeURL != "" {
		body += "\nTo say that you are coming:\n" + a.AcknowledgeURL + "\n"
	}
	if a.URL != "" {
		body += "\nOpen watchd:\n" + a.URL + "\n"
	}
	m.SetBodyString(mail.TypeTextPlain, body)
	if picture := a.picture(&e.settings, e.box); picture != nil {
		return m, m.AttachReader("snapshot.jpg", bytes.NewReader(picture))
	}
	return m, nil
}

// client sends a password only under TLS, or to this machine. Without one, it uses TLS where the server offers it.
func (e *email) client() (*mail.Client, error) {
	address, _ := url.Parse(e.settings.Email) // it has been checked
	host, port := address.Hostname(), 587
	ip, _ := netip.ParseAddr(host) // invalid for a name
	local := host == "localhost" || ip.IsLoopback()
	username, password := e.settings.Credentials()
	options := []mail.Option{mail.WithTimeout(sendPatience)}
	if address.Scheme == "smtps" {
		port, options = 465, append(options, mail.WithSSL())
	} else if local || username == "" {
		options = append(options, mail.WithTLSPolicy(mail.TLSOpportunistic))
	}
	if address.Port() != "" {
		port, _ = strconv.Atoi(address.Port()) // the client refuses one that is out of range
	}
	if username != "" {
		method := mail.SMTPAuthAutoDiscover
		if local {
			method = mail.SMTPAuthPlainNoEnc
		}
		options = append(options, mail.WithSMTPAuth(method), mail.WithUsername(username), mail.WithPassword(password))
	}
	client, err := mail.NewClient(host, append(options, mail.WithPort(port))...)
	if err != nil {
		return nil, fmt.Errorf("the mail server's address: %w", err)
	}
	return client, nil
}
