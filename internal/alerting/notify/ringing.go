package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

// pollEvery is the least that Pushover allows between two looks at a receipt.
const pollEvery = 5 * time.Second

// ring is an alarm that sounds on a phone, and whose answer has to be fetched.
type ring struct {
	// Ref is the service's name for it.
	Ref, Code string
	Test      bool
	// Until is when it is given up.
	Until time.Time
}

// ringer is a service that rings phones.
type ringer interface {
	poll(ctx context.Context, ref string) (answered, over bool, err error)
	silence(ctx context.Context, ref string) error
}

// ringing follows a receiver's rings, across restarts too. It fetches their answers, and silences those that need none any more.
type ringing struct {
	name    string
	box     Box
	service ringer
	trouble func(error)
	wake    chan struct{}

	load  sync.Once // not before the first use, since the box is locked while receivers are made
	mu    sync.Mutex
	rings []ring
}

func newRinging(name string, box Box, service ringer, trouble func(error)) *ringing {
	return &ringing{name: name, box: box, service: service, trouble: trouble, wake: make(chan struct{}, 1)}
}

func (r *ringing) key() string { return fmt.Sprintf("%s rings %T", r.name, r.service) }

func (r *ringing) current() []ring {
	r.load.Do(func() { _ = json.Unmarshal([]byte(r.box.Recall(r.key())), &r.rings) }) // there may be none
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.rings)
}

func (r *ringing) has(code string) bool {
	return slices.ContainsFunc(r.current(), func(one ring) bool { return one.Code == code })
}

func (r *ringing) edit(change func([]ring) []ring) {
	r.current()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rings = change(r.rings)
	text, _ := json.Marshal(r.rings) // plain values
	r.box.Remember(r.key(), string(text))
}

func (r *ringing) add(one ring) {
	r.edit(func(rings []ring) []ring { return append(rings, one) })
}

// review has the rings looked at now, since an alert may mean that they are not needed.
func (r *ringing) review() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Run implements Receiver.
func (r *ringing) Run(ctx context.Context) {
	for next := time.After(pollEvery); ; {
		due := false
		select {
		case <-ctx.Done():
			return
		case <-r.wake:
		case <-next:
			due = true
		}
		for _, one := range r.current() {
			done, err := r.follow(ctx, one, due)
			if ctx.Err() == nil && (due || done) {
				r.trouble(err)
			}
			if done {
				r.edit(func(rings []ring) []ring {
					return slices.DeleteFunc(rings, func(o ring) bool { return o.Ref == one.Ref })
				})
			}
		}
		if due {
			next = time.After(pollEvery)
		}
	}
}

// follow reports whether a ring is done with. One that the service refuses to talk about is, since asking again cannot help.
func (r *ringing) follow(ctx context.Context, one ring, mayPoll bool) (done bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	expired := time.Now().After(one.Until)
	mayMend := func(err error) bool { return err != nil && !expired && !hopeless(err) }
	if r.box.Awaits(one.Code) {
		if !mayPoll {
			return false, nil
		}
		answered, over, err := r.service.poll(ctx, one.Ref)
		switch {
		case answered:
			_ = r.box.AcknowledgeCode(one.Code, r.name) // someone else may have been quicker
			return true, nil
		case mayMend(err):
			return false, fmt.Errorf("cannot learn whether the alert was acknowledged: %w", err)
		case !expired:
			return over || hopeless(err), nil
		}
	}
	if err := r.service.silence(ctx, one.Ref); mayMend(err) {
		return false, fmt.Errorf("cannot stop the phone from ringing: %w", err)
	}
	return true, nil
}

func hopeless(err error) bool {
	_, is := hasStatus(err, http.StatusBadRequest, http.StatusNotFound)
	return is
}
