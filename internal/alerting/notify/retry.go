package notify

import (
	"errors"
	"net/http"
	"time"
)

const (
	// The wait after a failure doubles from firstRetry to lastRetry. A new alert is tried at once.
	firstRetry, lastRetry = 500 * time.Millisecond, 15 * time.Second
	// After 429 Too Many Requests it triples from firstBackoff instead: to urgentBackoff while a fall waits,
	// and else to lastBackoff. ntfy.sh bans an address that is refused ten times in ten minutes.
	firstBackoff, urgentBackoff, lastBackoff = 5 * time.Second, 3 * time.Minute, 15 * time.Minute
)

// rank says how much an alert matters, where not all can be sent.
type rank int

const (
	vital     rank = iota // the first word of a fall to a receiver, or a test of that
	important             // the rest of a fall, and a camera or a person who is missed
	routine
	ranks
)

// heldError says that a receiver has not tried an alert, and wants none of its rank or below for a time.
type heldError struct{ wait time.Duration }

func (heldError) Error() string { return "held back to leave room for urgent alerts" }

// gentleError is a failure at a service that bans those who try again at once. After a 4xx reply it is treated as after 429.
type gentleError struct{ error }

func (g gentleError) Unwrap() error { return g.error }

// refusedError is a refusal of one alert, in a protocol other than HTTP.
type refusedError struct{ error }

// refused reports whether an error may be about one alert, so that others could still get through.
func refused(err error) bool {
	_, ok := hasStatus(err, http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity, http.StatusInternalServerError)
	return ok || errors.As(err, new(refusedError))
}

// backoff spaces the tries at a receiver that fails.
type backoff struct{ retry, throttle time.Duration }

// after returns the wait that follows a failure, and whether the server has asked to be left alone.
func (b *backoff) after(err error, urgent bool) (wait time.Duration, throttled bool) {
	reply, throttled := hasStatus(err, http.StatusTooManyRequests)
	_, gentle := errors.AsType[gentleError](err)
	if throttled = throttled || gentle && reply != nil && reply.status/100 == 4; !throttled {
		if b.retry = min(max(2*b.retry, firstRetry), lastRetry); gentle {
			return max(b.retry, firstBackoff), true
		}
		return b.retry, false
	}
	b.throttle = min(max(3*b.throttle, firstBackoff), lastBackoff)
	if wait = min(max(b.throttle, reply.retryAfter), lastBackoff); urgent {
		wait = min(wait, urgentBackoff)
	}
	return wait, true
}
