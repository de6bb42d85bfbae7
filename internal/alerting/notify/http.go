package notify

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"watchd/internal/config"
)

// client follows no redirect: it would turn a POST into a GET and lose the alert, or carry secrets to another host.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// statusError is a reply that is not a success.
type statusError int

func (s statusError) Error() string {
	if s/100 == 3 {
		return fmt.Sprintf("answered %d %s; write the address that it leads to", int(s), http.StatusText(int(s)))
	}
	if s == http.StatusUnauthorized || s == http.StatusForbidden {
		return fmt.Sprintf("answered %d %s; check the receiver's token, or username and password, and that account's rights", int(s), http.StatusText(int(s)))
	}
	return fmt.Sprintf("answered %d %s", int(s), http.StatusText(int(s)))
}

// refused reports whether an error may be about one alert, so that others could still get through.
func refused(err error) bool {
	var status statusError
	return errors.As(err, &status) && slices.Contains([]statusError{400, 409, 413, 415, 422, 500}, status)
}

// open returns a successful reply's body. Its errors leave the address out, since a path can be a secret.
func open(request *http.Request) (io.ReadCloser, error) {
	request.Header.Set("User-Agent", "watchd")
	reply, err := client.Do(request)
	if withAddress := new(url.Error); errors.As(err, &withAddress) {
		err = withAddress.Err
	}
	if err != nil {
		return nil, err
	}
	if reply.StatusCode/100 != 2 {
		_ = reply.Body.Close() // only read from
		return nil, statusError(reply.StatusCode)
	}
	return reply.Body, nil
}

func do(request *http.Request) error {
	const enough = 64 << 10 // bytes read so that the connection can be used again
	body, err := open(request)
	if err != nil {
		return err
	}
	defer body.Close()
	_, _ = io.CopyN(io.Discard, body, enough) // the status has told all
	return nil
}

func authorize(request *http.Request, settings *config.Receiver) {
	if username, password := settings.Credentials(); username+password != "" {
		request.SetBasicAuth(username, password)
	}
	if settings.Token != "" {
		request.Header.Set("Authorization", "Bearer "+settings.Token)
	}
}
