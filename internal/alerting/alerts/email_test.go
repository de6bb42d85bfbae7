package alerts_test

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http/httptest"
	"net/mail"
	"regexp"
	"strings"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// mailbox is a session of an SMTP server that takes mail from one user for one address.
type mailbox struct {
	taken    chan<- string
	signedIn bool
}

func (*mailbox) Reset()                   {}
func (*mailbox) Logout() error            { return nil }
func (*mailbox) AuthMechanisms() []string { return []string{sasl.Plain} }

func (m *mailbox) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, username, password string) error {
		if m.signedIn = username == "box" && password == "hush"; !m.signedIn {
			return errors.New("wrong password")
		}
		return nil
	}), nil
}

func (m *mailbox) Mail(string, *smtp.MailOptions) error {
	if !m.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (*mailbox) Rcpt(to string, _ *smtp.RcptOptions) error {
	if to != "ana@example.org" {
		return &smtp.SMTPError{Code: 550, Message: "no such user"}
	}
	return nil
}

func (m *mailbox) Data(r io.Reader) error {
	text, err := io.ReadAll(r)
	m.taken <- string(text)
	return err
}

// startMail returns the server's address. With TLS it offers STARTTLS, under a certificate that nobody trusts.
func startMail(t *testing.T, withTLS bool) (address string, taken <-chan string) {
	messages := make(chan string, 10)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &mailbox{taken: messages}, nil }))
	if server.AllowInsecureAuth = true; withTLS {
		lender := httptest.NewTLSServer(nil)
		server.TLSConfig = lender.TLS
		lender.Close()
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	t.Cleanup(func() { _ = server.Close() })
	return listener.Addr().String(), messages
}

func mailSettings(address, password, to string) string {
	return fmt.Sprintf("public_url: https://box\nreceivers: {office: {email: 'smtp://%s', username: box, password: %s, from: box@example.org, to: %s, snapshot: true}}", address, password, to)
}

func TestEmailHasTheWordsThePictureAndALinkThatAcknowledges(t *testing.T) {
	t.Parallel()
	address, taken := startMail(t, false)
	b := start(t, t.TempDir(), "cameras: {"+room+": {source: a.mp4, room: a}}\nrooms: {a: {resident: Zoë}}\n"+mailSettings(address, "hush", "ana@example.org"))
	b.report("fall", 1)
	eventually(t, "an email", func() bool { return len(taken) > 0 })
	message, err := mail.ReadMessage(strings.NewReader(<-taken))
	require.NoError(t, err)
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	require.NoError(t, err)
	require.Equal(t, "flat 2, a (Zoë): fall", subject)
	body, err := io.ReadAll(message.Body)
	require.NoError(t, err)
	require.Regexp(t, `(?s)Someone has fallen.*snapshot.jpg.*/9j/`, string(body))
	require.NoError(t, b.AcknowledgeCode(regexp.MustCompile(`https://box/acknowledge/(\S+)`).FindStringSubmatch(string(body))[1], "a link"))
	require.Equal(t, "a link", b.incident("the fall", withEvents(1)).TakenBy)
}

func TestEmailsFailuresNameTheirCause(t *testing.T) {
	t.Parallel()
	plain, _ := startMail(t, false)
	untrusted, _ := startMail(t, true)
	for cause, settings := range map[string]string{
		"wrong password": mailSettings(plain, "other", "ana@example.org"),
		"no such user":   mailSettings(plain, "hush", "ben@example.org"),
		"certificate":    mailSettings(untrusted, "hush", "ana@example.org"),
	} {
		require.Contains(t, start(t, t.TempDir(), settings).Test(t.Context())[0].Error, cause)
	}
}
