package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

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

// exchange sends a form, or without one a GET, and reads the JSON reply. With a user name, it signs in.
func exchange(ctx context.Context, address string, form url.Values, username, password string, reply any) error {
	const largest = 4 << 20
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return errors.New("the server has given a malformed ID")
	}
	if form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if username != "" {
		request.SetBasicAuth(username, password)
	}
	body, err := open(request)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, largest)).Decode(reply); err != nil {
		return fmt.Errorf("reading the server's reply: %w", err)
	}
	return nil
}

// shortened cuts a text to a number of characters.
func shortened(text string, most int) string {
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return text
}

func authorize(request *http.Request, settings *config.Receiver) {
	if username, password := settings.Credentials(); username+password != "" {
		request.SetBasicAuth(username, password)
	}
	if settings.Token != "" {
		request.Header.Set("Authorization", "Bearer "+settings.Token)
	}
}
