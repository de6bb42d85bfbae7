package access

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Pass is a kind of signed date that stands in for a token. None is stored, so each
// outlasts a restart, and ends with its token. A session also has an ID, by which it can sign out.
type Pass struct {
	name string
	// Life is how long one lasts.
	Life time.Duration
}

var (
	// Link signs a browser in. Its life is short because it is printed, and so may lie in a log.
	Link = Pass{"link", time.Hour}
	// Session keeps a browser signed in.
	Session = Pass{"session", 30 * 24 * time.Hour}
)

func sign(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// signingKey is empty while a full disk has left no room for one. A pass then rests on its token's hash
// alone, which is secret too. Every process takes the key up once one of them has made it.
func (t *Tokens) signingKey() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.key == "" {
		t.key, _ = readSecret(t.path(keyFile))
	}
	return t.key
}

// noRoom reports whether a write failed on a full disk, which is no reason to leave a room unwatched.
func noRoom(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// signature has 128 bits, and tells nothing of a token that the user chose.
func (t *Tokens) signature(kind Pass, g *Grant, claim string) string {
	return sign(t.signingKey(), kind.name+" "+g.Hash+" "+claim)[:32]
}

// Issue returns a new pass for a token. A session's renews the session that proved the grant, if one did.
func (t *Tokens) Issue(kind Pass, g *Grant) string {
	claim := strconv.FormatInt(time.Now().Add(kind.Life).Unix(), 10)
	if kind == Session {
		claim = fmt.Sprintf("%d-%s", t.sessions.endOfNew(g), cmp.Or(g.session, rand.Text()))
	}
	return claim + "." + t.signature(kind, g, claim)
}

// Redeem returns the token that a pass stands for, or nil, and the time that the pass has left.
func (t *Tokens) Redeem(kind Pass, text string) (*Grant, time.Duration) {
	p := parsePass(text)
	g := t.find(func(g *Grant) bool { return p.left() > 0 && same(p.signature, t.signature(kind, g, p.claim)) })
	if g != nil && kind == Session {
		g = t.sessions.resume(g, p.id, p.ends)
	}
	return g, p.left()
}

// parsedPass is "ENDS.SIGNATURE" or "ENDS-ID.SIGNATURE". What comes before the dot is its claim.
type parsedPass struct {
	claim, id, signature string
	ends                 int64 // Unix seconds
}

// parsePass gives a session from before there were IDs its signature for one.
func parsePass(text string) (p parsedPass) {
	p.claim, p.signature, _ = strings.Cut(text, ".")
	ends, id, _ := strings.Cut(p.claim, "-")
	p.ends, _ = strconv.ParseInt(ends, 10, 64) // anything else has ended
	p.id = cmp.Or(id, p.signature)
	return p
}

func (p parsedPass) left() time.Duration { return time.Until(time.Unix(p.ends, 0)) }

// RedeemFirstFormat returns the admin token for a session that was signed with that token itself,
// as browsers hold from before there was a key. Otherwise it returns nil.
func (t *Tokens) RedeemFirstFormat(session string) *Grant {
	admin, p := t.AdminSecret(), parsePass(session)
	g := t.Check(admin)
	if g == nil || p.left() <= 0 || !same(p.signature, sign(admin, "session "+p.claim)) {
		return nil
	}
	return t.sessions.resume(g, p.id, p.ends)
}

// CookieName differs between daemons, since those on one host share a browser's cookies.
func (t *Tokens) CookieName() string { return "watchd-" + sign(t.signingKey(), "cookie")[:12] }

// SignInPath returns the path and query of a link that signs a browser in with the named token.
func (t *Tokens) SignInPath(name string) (string, error) {
	g := t.find(func(g *Grant) bool { return named(name)(g.record) })
	if g == nil {
		return "", ErrNoToken
	}
	return "/signin?code=" + t.Issue(Link, g), nil
}
