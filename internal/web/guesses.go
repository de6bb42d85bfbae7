package web

import (
	"maps"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"watchd/internal/web/access"
)

const (
	// An address has freeGuesses wrong tokens or codes, and gets one back every guessEvery.
	freeGuesses = 10
	guessEvery  = 6 * time.Second
	// maxGuessers is how many addresses are told apart. Any others share one allowance.
	maxGuessers = 4096

	tooManyGuesses = "too many wrong tokens have come from this address; wait a few seconds"
)

// guesses holds the time at which each address has its whole allowance again. The zero value is ready.
type guesses struct {
	mu       sync.Mutex
	restored map[netip.Prefix]time.Time
	swept    time.Time
}

func (g *guesses) key(address netip.Addr) netip.Prefix {
	network, _ := address.Prefix(min(address.BitLen(), 64)) // one IPv6 host has a whole /64
	if len(g.restored) >= maxGuessers && time.Since(g.swept) > guessEvery {
		g.swept = time.Now()
		maps.DeleteFunc(g.restored, func(_ netip.Prefix, at time.Time) bool { return at.Before(g.swept) })
	}
	if _, known := g.restored[network]; !known && len(g.restored) >= maxGuessers {
		return netip.Prefix{}
	}
	return network
}

func (g *guesses) used(key netip.Prefix) (debt time.Duration, spent bool) {
	debt = max(0, time.Until(g.restored[key]))
	return debt, debt > (freeGuesses-1)*guessEvery
}

// spent reports whether an address has no guess left.
func (g *guesses) spent(address netip.Addr) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, spent := g.used(g.key(address))
	return spent
}

// add counts a wrong guess, and reports whether the address had none left.
func (g *guesses) add(address netip.Addr) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.restored == nil {
		g.restored = map[netip.Prefix]time.Time{}
	}
	key := g.key(address)
	debt, spent := g.used(key)
	if !spent {
		g.restored[key] = time.Now().Add(debt + guessEvery)
	}
	return spent
}

// wrongGuess counts one, and reports whether the reply must be 429.
func (s *Server) wrongGuess(w http.ResponseWriter, r *http.Request) bool {
	address := callerOf(r).address
	if !s.guesses.add(address) {
		return false
	}
	s.Log.Warn("too many wrong tokens from " + address.String())
	w.Header().Set("Retry-After", strconv.Itoa(int(guessEvery.Seconds())))
	return true
}

// unlessGuessed holds back a token that the user chose, from an address that has no guess left.
// Generated tokens, sessions and codes are beyond guessing and always work, so that nobody who
// shares an address with a carer can keep them from a fall.
func (s *Server) unlessGuessed(r *http.Request, grant *access.Grant) *access.Grant {
	if grant != nil && grant.Guessable && s.guesses.spent(callerOf(r).address) {
		return nil
	}
	return grant
}
