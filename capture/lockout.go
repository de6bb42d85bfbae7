package capture

import (
	"sync"
	"time"
)

const (
	// mostRefusals in a row begin the long wait. Hikvision locks a user out after 5 to 7 in half an hour.
	mostRefusals = 2
	lockoutWait  = 20 * time.Minute
	// turnWait is how long a sign-in waits for another's answer, which a hung stream never gives.
	turnWait = 2 * time.Second
	// editAge is how old the last refusal must be for a camera that starts to count as edited, and
	// not as one of several that start together.
	editAge = 10 * time.Second
)

// accountKey is one user and password at one camera or recorder.
type accountKey struct{ host, username, password string }

// account counts refused passwords for all the streams that use it, as the camera itself does.
type account struct {
	turn  chan struct{} // holds a value during a sign-in
	users int           // guarded by accounts

	mutex       sync.Mutex
	refusals    int
	lastRefusal time.Time
	trusted     bool // it lets some stream in, so a refusal is about another's rights
}

// accounts holds those of the running cameras. It is global because a recorder's channels are separate Cameras.
var accounts = struct {
	sync.Mutex
	inUse map[accountKey]*account
}{inUse: map[accountKey]*account{}}

// guard keeps one running stream from getting its account locked out. A nil guard allows everything.
type guard struct {
	*account
	key               accountKey
	admitted, refused bool // at this stream's last sign-in
}

// newGuard joins the account. The caller closes the guard.
func newGuard(key accountKey) *guard {
	accounts.Lock()
	defer accounts.Unlock()
	a := accounts.inUse[key]
	if a == nil {
		a = &account{turn: make(chan struct{}, 1)}
		accounts.inUse[key] = a
	}
	a.users++
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if time.Since(a.lastRefusal) > editAge {
		a.refusals = min(a.refusals, mostRefusals-1)
	}
	return &guard{account: a, key: key}
}

func (g *guard) close() {
	accounts.Lock()
	defer accounts.Unlock()
	if g.users--; g.users == 0 {
		delete(accounts.inUse, g.key)
	}
}

// takeTurn waits until no other stream is signing in, so that their refusals are counted first.
func (g *guard) takeTurn() (release func()) {
	if g != nil {
		select {
		case g.turn <- struct{}{}:
			return func() { <-g.turn }
		case <-time.After(turnWait):
		}
	}
	return func() {}
}

// wait returns for how long the password must not be sent.
func (g *guard) wait() time.Duration {
	if g == nil {
		return 0
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	left := lockoutWait - time.Since(g.lastRefusal)
	if left <= 0 {
		g.refusals = 0
	}
	if g.refusals < mostRefusals || g.trusted && !g.refused {
		return 0
	}
	if g.refused {
		return left + turnWait // a stream that has not had its try goes first
	}
	return left
}

// record counts the camera's answer to the password.
func (g *guard) record(refused bool) {
	if g == nil {
		return
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if refused {
		// If this stream got in before, the password has been changed.
		g.refusals, g.lastRefusal, g.trusted = g.refusals+1, time.Now(), g.trusted && !g.admitted
	} else {
		g.refusals, g.trusted = 0, true
	}
	g.admitted, g.refused = !refused, refused
}
