package notify

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/store"
)

// scripted is a receiver that notes each try, and answers as it is told.
type scripted struct {
	mu     sync.Mutex
	answer func(Alert) error
	tries  []Alert
}

func (*scripted) Run(context.Context) {}

func (s *scripted) Send(_ context.Context, a Alert) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tries = append(s.tries, a)
	return s.answer(a)
}

// after lets time pass, and returns the tries that were made.
func (s *scripted) after(wait time.Duration) (tries []Alert) {
	time.Sleep(wait)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	tries, s.tries = s.tries, nil
	return tries
}

func runQueue(t *testing.T, answer func(Alert) error) (*Queue, *scripted) {
	receiver := &scripted{answer: answer}
	q := NewQueue(receiver, func(Alert) {}, func(error) {})
	go q.Run(t.Context())
	return q, receiver
}

func raised(id int64, urgent bool) Alert {
	return Alert{Kind: Raised, Event: store.Event{ID: id, Time: time.Now(), Urgent: urgent}}
}

func TestAServerThatSaysTooManyIsLeftAloneExceptForANewFall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, receiver := runQueue(t, func(Alert) error { return &statusError{status: http.StatusTooManyRequests} })
		tries := 0
		for id := range int64(600) {
			q.Add(raised(id, false))
			tries += len(receiver.after(time.Second))
		}
		require.Less(t, tries, 7)

		q.Add(raised(1000, true))
		require.True(t, receiver.after(0)[0].Event.Urgent)
		require.Len(t, receiver.after(10*time.Minute), 3)
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, receiver := runQueue(t, func(Alert) error { return &statusError{status: http.StatusTooManyRequests, retryAfter: time.Minute} })
		q.Add(raised(1, true))
		require.Len(t, receiver.after(59*time.Second), 1)
		require.Len(t, receiver.after(2*time.Second), 1)
	})
}

func TestHeldAlertsLetFallsByAndGoStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, receiver := runQueue(t, func(a Alert) error {
			if a.rank() == routine {
				return heldError{recheckAfter}
			}
			return nil
		})
		q.Add(raised(1, false))
		q.Add(raised(2, false))
		require.Len(t, receiver.after(time.Minute), 1)
		q.Add(raised(3, true))
		require.EqualValues(t, 3, receiver.after(0)[0].Event.ID)
		receiver.after(longestHold - 2*time.Minute)
		require.Equal(t, 2, q.Len())
		receiver.after(2 * recheckAfter)
		require.Zero(t, q.Len())
		require.Zero(t, q.Delivery.Failures.Load())
	})
}

func refusal(body string) *statusError {
	return newStatusError(&http.Response{
		StatusCode: http.StatusNotFound, Header: http.Header{"Retry-After": {"7"}}, Body: io.NopCloser(strings.NewReader(body)),
		Request: httptest.NewRequest(http.MethodPost, "/hush?key=1", nil),
	})
}

func TestARefusalHasTheServersOwnWordsAndNoSecret(t *testing.T) {
	for body, words := range map[string]string{
		`{"code":42908,"error":"limit reached"}`: "limit reached",
		`{"error":{},"message":"no\nhook"}`:      "no hook",
		"Cannot POST /hush?key=1\n":              "Cannot POST ***?***",
		"<html>Not found</html>":                 "",
	} {
		require.Equal(t, words, refusal(body).words)
	}
	require.Equal(t, 7*time.Second, refusal("").retryAfter)
}

func FuzzRefusal(f *testing.F) {
	f.Add(`{"error":"a\u001b[0m","code":1}`)
	f.Add(strings.Repeat("é ", 300))
	f.Fuzz(func(t *testing.T, body string) {
		words := refusal(body).words
		require.True(t, utf8.ValidString(words) && utf8.RuneCountInString(words) <= maxWords+1)
		require.NotRegexp(t, `[\x00-\x1f]|/hush`, words)
	})
}
