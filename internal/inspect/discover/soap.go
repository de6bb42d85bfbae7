package discover

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // WS-Security prescribes it
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"watchd/capture"
)

// The namespaces of ONVIF's services.
const (
	deviceService = "http://www.onvif.org/ver10/device/wsdl"
	mediaService  = "http://www.onvif.org/ver10/media/wsdl"
	media2Service = "http://www.onvif.org/ver20/media/wsdl"
)

const (
	envelopeForm = `<?xml version="1.0" encoding="UTF-8"?><s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope"` +
		` xmlns:tt="http://www.onvif.org/ver10/schema">%s<s:Body><%s xmlns="%s">%s</%[2]s></s:Body></s:Envelope>`
	security  = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-"
	tokenForm = `<s:Header><Security xmlns="` + security + `wssecurity-secext-1.0.xsd"><UsernameToken><Username>%s</Username>` +
		`<Password Type="` + security + `username-token-profile-1.0#PasswordDigest">%s</Password>` +
		`<Nonce EncodingType="` + security + `soap-message-security-1.0#Base64Binary">%s</Nonce>` +
		`<Created xmlns="` + security + `wssecurity-utility-1.0.xsd">%s</Created></UsernameToken></Security></s:Header>`
)

// Login is how to sign in to a device. The zero value does not.
type Login struct {
	Username, Password, Fingerprint string
}

// client calls one device's services. It signs in both ways that ONVIF has: with a token in
// the message, and with HTTP digest if it is challenged.
type client struct {
	Login
	ahead time.Duration // how far the device's clock is ahead of this one
}

// call sends an operation with its arguments as XML, and reads the whole envelope of the reply.
func (c *client) call(ctx context.Context, at *url.URL, service, operation, arguments string, reply any) error {
	source := capture.Source{URL: escape(at.String(), addressMarks), Username: c.Username, Password: c.Password}
	if at.Scheme == "https" {
		source.Fingerprint = c.Fingerprint
	}
	answer, err := source.Post(ctx, fmt.Sprintf(`application/soap+xml; charset=utf-8; action="%s/%s"`, service, operation),
		func() []byte { return fmt.Appendf(nil, envelopeForm, c.token(), operation, service, arguments) })
	var fault struct {
		XMLName xml.Name
		Code    string `xml:"Body>Fault>Code>Subcode>Value"`
	}
	_ = decode(answer, &fault) // what is not XML holds no fault
	code := fault.Code[strings.LastIndex(fault.Code, ":")+1:]
	switch refused := slices.Contains([]string{"NotAuthorized", "FailedAuthentication", "InvalidSecurity"}, strings.TrimSpace(code)); {
	case refused && c.Username == "":
		return fmt.Errorf("the camera at %s needs a username and password", at.Host)
	case refused:
		return fmt.Errorf("the camera at %s %w for %q; some cameras keep separate users for ONVIF", at.Host, capture.ErrPassword, c.Username)
	case code != "":
		return fmt.Errorf("the camera at %s refused %s: %s", at.Host, operation, plain(code))
	case errors.Is(err, capture.ErrPassword):
		return fmt.Errorf("%w; some cameras keep separate users for ONVIF", err)
	case err != nil:
		return err
	case fault.XMLName.Local != "Envelope" || decode(answer, reply) != nil:
		return fmt.Errorf("the camera at %s does not answer in ONVIF; check the port, and that ONVIF is turned on", at.Host)
	}
	return nil
}

// token returns a WS-Security header, which is good once, and only near the device's own time.
func (c *client) token() string {
	if c.Username == "" {
		return ""
	}
	nonce := make([]byte, 16)
	_, _ = rand.Read(nonce) // it never fails
	created := time.Now().Add(c.ahead).UTC().Format("2006-01-02T15:04:05Z")
	digest := sha1.Sum(slices.Concat(nonce, []byte(created+c.Password))) //nolint:gosec // as above
	return fmt.Sprintf(tokenForm, html.EscapeString(c.Username), base64.StdEncoding.EncodeToString(digest[:]), base64.StdEncoding.EncodeToString(nonce), created)
}

// setClock asks the device for its time, which ONVIF tells anyone. One that does not is taken to be right.
func (c *client) setClock(ctx context.Context, at *url.URL) {
	var reply struct {
		Date struct{ Year, Month, Day int }     `xml:"Body>GetSystemDateAndTimeResponse>SystemDateAndTime>UTCDateTime>Date"`
		Time struct{ Hour, Minute, Second int } `xml:"Body>GetSystemDateAndTimeResponse>SystemDateAndTime>UTCDateTime>Time"`
	}
	anyone := client{Login: Login{Fingerprint: c.Fingerprint}}
	if anyone.call(ctx, at, deviceService, "GetSystemDateAndTime", "", &reply) == nil && reply.Date.Year != 0 {
		d, t := reply.Date, reply.Time
		c.ahead = time.Until(time.Date(d.Year, time.Month(d.Month), d.Day, t.Hour, t.Minute, t.Second, 0, time.UTC))
	}
}

// decode bears with the bare ampersands that cameras leave in addresses, and with other encodings than UTF-8.
func decode(message []byte, into any) error {
	decoder := xml.NewDecoder(bytes.NewReader(message))
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	return decoder.Decode(into)
}
