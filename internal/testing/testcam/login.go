package testcam

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
)

// Challenges that a Login may offer.
const (
	Basic  = `Basic realm="camera"`
	MD5    = `Digest realm="camera", nonce="5f3a"`
	QOP    = `Digest realm="camera", nonce="5f3a", qop="auth-int, auth", opaque="x"`
	SHA256 = `Digest realm="camera", nonce="5f3a", qop="auth", algorithm=SHA-256`
)

// Login checks passwords by RFC 7616, with code of its own, so that it can catch the client's mistakes.
type Login struct {
	Username, Password string
	// Challenges are offered together.
	Challenges []string
	// Broken is one of them that no answer satisfies.
	Broken string
	// Barred, if set, ends the addresses that the user may not see, even with the right password.
	Barred string

	failures atomic.Int64
}

// Failures returns how many answers were refused. Real cameras lock a user out after about five.
func (l *Login) Failures() int { return int(l.failures.Load()) }

// Accepts reports whether an Authorization header answers one of the challenges.
func (l *Login) Accepts(method, uri, header string) bool {
	accepted := slices.ContainsFunc(l.Challenges, func(challenge string) bool {
		return challenge != l.Broken && (l.Barred == "" || !strings.HasSuffix(uri, l.Barred)) && l.answers(challenge, method, uri, header)
	})
	if !accepted && header != "" {
		l.failures.Add(1)
	}
	return accepted
}

var fieldPattern = regexp.MustCompile(`(\w+)="?([^",]*)`)

func (l *Login) answers(challenge, method, uri, header string) bool {
	if challenge == Basic {
		return header == "Basic "+base64.StdEncoding.EncodeToString([]byte(l.Username+":"+l.Password))
	}
	field := map[string]string{}
	for _, match := range fieldPattern.FindAllStringSubmatch(header, -1) {
		field[match[1]] = match[2]
	}
	hash := func(parts ...string) string {
		if challenge == SHA256 {
			return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, ":"))))
		}
		return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":"))))
	}
	who, what := hash(l.Username, "camera", l.Password), hash(method, uri)
	if challenge == MD5 {
		return field["response"] == hash(who, "5f3a", what)
	}
	return field["qop"] == "auth" && field["response"] == hash(who, "5f3a", field["nc"], field["cnonce"], "auth", what)
}
