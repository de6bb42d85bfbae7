package notify

import (
	"errors"
	"io"
	"net/http"
	"net/url"

	"watchd/internal/config"
)

// client follows no redirect: it would turn a POST into a GET and lose the alert, or carry secrets to another host.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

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
		defer reply.Body.Close()
		return nil, newStatusError(reply)
	}
	return reply.Body, nil
}

func do(request *http.Request) error { return drain(open(request)) }

// drain finishes with a reply whose status has told all.
func drain(body io.ReadCloser, err error) error {
	const enough = 64 << 10 // bytes read so that the connection can be used again
	if err != nil {
		return err
	}
	defer body.Close()
	_, _ = io.CopyN(io.Discard, body, enough) // the alert has been taken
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
