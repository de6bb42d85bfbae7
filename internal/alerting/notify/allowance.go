package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// usualAllowance is ntfy.sh's messages a day, which stands in where a server does not tell its own.
	usualAllowance = 250
	// Routine alerts leave reserveShare of the day's messages, up to mostReserve. Other alerts that are not the first
	// word of a fall leave a quarter of that.
	reserveShare, mostReserve = 0.4, 100
	// recheckAfter is how long alerts are held before the server is asked again.
	recheckAfter = 5 * time.Minute
	// ntfy takes 60 requests at once, and then one in 5 s. Routine alerts leave some of both to the others.
	routineBurst, routineEvery = 30, 8 * time.Second
	// askPatience leaves most of a try's time for the alert itself.
	askPatience = 3 * time.Second
	day         = 24 * time.Hour
)

// allowance keeps a part of an ntfy server's limits for the alerts that matter most. It is safe for concurrent use.
type allowance struct {
	pace *rate.Limiter

	mu   sync.Mutex
	day  time.Time
	sent int       // on that day
	told time.Time // the last day on which it said that alerts are held
}

// today returns the last midnight by UTC, when ntfy renews its allowances.
func today() time.Time { return time.Now().Truncate(day) }

func newAllowance() *allowance {
	return &allowance{pace: rate.NewLimiter(rate.Every(routineEvery), routineBurst)}
}

// spend counts messages, and returns the day's total.
func (a *allowance) spend(messages int) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !today().Equal(a.day) {
		a.day, a.sent = today(), 0
	}
	a.sent += messages
	return a.sent
}

// firstHold is true once a day.
func (a *allowance) firstHold() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	first := !a.told.Equal(today())
	a.told = today()
	return first
}

// ration returns a heldError for an alert that must leave what is left to graver ones.
func (n *ntfy) ration(ctx context.Context, alert Alert) error {
	rank := alert.rank()
	if rank == vital {
		return nil
	}
	if rank == routine && !n.allowance.pace.Allow() {
		return heldError{routineEvery}
	}
	limit, left := n.messagesLeft(ctx)
	reserve := min(int(reserveShare*float64(limit)), mostReserve)
	if left > reserve {
		n.report(&n.rationing, nil)
		return nil
	}
	if rank == important && left > max(reserve/4, 1) {
		return nil
	}
	n.report(&n.rationing, fmt.Errorf("routine alerts are held back, to keep the last of the server's %d messages a day for falls", limit))
	if left > 1 && n.allowance.firstHold() {
		notice := "Most of today's messages are used up, so routine alerts are held back. Falls still get through, and the page has every event."
		_ = n.publish(ctx, url.Values{"title": {alert.Box}}.Encode(), []byte(notice)) // the page says so too
	}
	return heldError{recheckAfter}
}

// messagesLeft asks the server, since other receivers and boxes at this address draw on the same allowance.
func (n *ntfy) messagesLeft(ctx context.Context) (limit, left int) {
	const enough = 1 << 20
	var account struct {
		Limits struct{ Messages int }
		Stats  struct {
			Left int `json:"messages_remaining"`
		}
	}
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	address, _ := url.Parse(n.topic("")) // it has been checked
	address.Path = path.Join(path.Dir(address.Path), "v1/account")
	if body, err := n.request(ctx, http.MethodGet, address.String(), nil); err == nil {
		defer body.Close()
		if json.NewDecoder(io.LimitReader(body, enough)).Decode(&account) == nil && account.Limits.Messages > 0 {
			return account.Limits.Messages, account.Stats.Left
		}
	}
	return usualAllowance, usualAllowance - n.allowance.spend(0)
}
