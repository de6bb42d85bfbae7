package capture

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
)

// maxReply, in bytes, is ten times what a recorder with 64 channels says of them.
const maxReply = 4 << 20

// Post sends a request to an http or https address of a camera, and signs in as for its video.
// It calls body anew for each try. A failure to sign in comes as an error, with any reply that
// explains it. What any other status means is left to the reply.
func (s Source) Post(ctx context.Context, contentType string, body func() []byte) (reply []byte, err error) {
	feed, err := s.feed()
	if err != nil {
		return nil, err
	}
	f, ok := feed.(*httpFeed)
	if !ok {
		return nil, errors.New("the address must begin with http:// or https://")
	}
	response, err := f.request(ctx, http.MethodPost, http.Header{"Content-Type": {contentType}}, body)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	switch reply, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1)); {
	case len(reply) > maxReply:
		return nil, f.errorf("sent a reply of over %d MiB, which is the limit", maxReply>>20)
	case response.StatusCode == http.StatusUnauthorized, response.StatusCode == http.StatusForbidden:
		return reply, f.refusal(response.StatusCode)
	case err != nil:
		return nil, f.explain(err)
	}
	return reply, nil
}

// request returns the response to the last try at signing in. The caller closes its body.
func (r remote) request(ctx context.Context, method string, header http.Header, body func() []byte) (response *http.Response, err error) {
	// net/http's own context for dialling outlives the request's.
	during := func(dial dialer) dialer {
		return tidily(func(_ context.Context, network, address string) (net.Conn, error) { return dial(ctx, network, address) }, true)
	}
	client := &http.Client{
		Transport: &http.Transport{
			DialContext: during(r.dial), DialTLSContext: during(r.dialTLS), ResponseHeaderTimeout: answerTimeout, DisableKeepAlives: true,
		},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			const maxRedirects = 5
			if r.url.Scheme == "https" && next.URL.Scheme != "https" {
				return errRedirected
			} else if len(earlier) > maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
	address, sign := r.url.String(), r.signIn()
	sign.attempt(func() (admitted, challenged bool) {
		var request *http.Request
		if request, err = http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body())); err != nil {
			return false, false
		}
		maps.Copy(request.Header, header)
		if answer := sign.authorization(method, request.URL.RequestURI()); answer != "" {
			request.Header.Set("Authorization", answer)
		}
		//nolint:bodyclose // closed below, or by the caller
		if response, err = client.Do(request); err != nil || response.StatusCode != http.StatusUnauthorized {
			return err == nil && response.StatusCode == http.StatusOK, false
		}
		_ = response.Body.Close()
		sign.challenged(response.Header.Values("WWW-Authenticate"))
		address = response.Request.URL.String()
		return false, true
	})
	if wrapped := (*url.Error)(nil); errors.As(err, &wrapped) {
		return nil, r.explain(wrapped.Err)
	}
	return response, err
}
