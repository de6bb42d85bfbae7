package capture

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"

	"github.com/icholy/digest"
)

// signIn answers a camera's challenges during one connection. RTSP borrows them from HTTP.
type signIn struct {
	username, password string
	guard              *guard

	mutex   sync.Mutex
	digests []*digest.Challenge // the latest offer, strongest first
	basic   bool                // Basic is offered
	chosen  int                 // which of the digests is in use
	count   int                 // requests signed with its nonce
	signed  bool                // the last request carried the password
	refused bool                // so did the last one that was challenged
}

// challenged takes the WWW-Authenticate headers of a 401 reply.
func (s *signIn) challenged(headers []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.digests, s.basic, s.count, s.refused = nil, false, 0, s.signed
	for _, header := range headers {
		s.basic = s.basic || strings.HasPrefix(strings.ToLower(header), "basic")
		challenge, err := digest.ParseChallenge(header)
		if err != nil {
			continue
		}
		for i, qop := range challenge.QOP {
			challenge.QOP[i] = strings.TrimSpace(qop)
		}
		if !digest.CanDigest(challenge) {
			continue
		}
		if strings.HasPrefix(strings.ToUpper(challenge.Algorithm), "SHA") {
			s.digests = slices.Insert(s.digests, 0, challenge)
		} else {
			s.digests = append(s.digests, challenge)
		}
	}
}

// attempt runs request, which reports how the camera answered, until it gets through or no way is left.
func (s *signIn) attempt(request func() (admitted, challenged bool)) {
	if _, challenged := request(); !challenged {
		return
	}
	defer s.guard.takeTurn()()
	// No more: cameras lock a user out after a handful of failures.
	const answers = 2
	for range answers {
		if s.countRefusal(); !s.next() || s.guard.wait() > 0 {
			return
		}
		if admitted, challenged := request(); !challenged {
			if admitted {
				s.guard.record(false)
			}
			return
		}
	}
	s.countRefusal()
}

// countRefusal tells the guard if the last challenge came in answer to the password, and not just to an old nonce.
func (s *signIn) countRefusal() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.refused && (len(s.digests) == 0 || !s.digests[0].Stale) {
		s.guard.record(true)
	}
}

// next picks the answer to the last challenge, if there is one worth sending. Some cameras offer
// SHA-256 beside MD5 and accept only MD5. Basic shows the password, so it never follows a digest.
func (s *signIn) next() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.username == "":
		return false
	case len(s.digests) == 0:
		return s.basic && !s.refused
	case s.refused && !s.digests[0].Stale:
		s.chosen++
	}
	return s.chosen < len(s.digests)
}

// authorization returns the header for a request, or "" if the camera has asked for none.
func (s *signIn) authorization(method, uri string) (header string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.chosen < len(s.digests):
		s.count++
		options := digest.Options{Method: method, URI: uri, Count: s.count, Username: s.username, Password: s.password}
		if credentials, err := digest.Digest(s.digests[s.chosen], options); err == nil {
			header = credentials.String()
		}
	case s.basic && len(s.digests) == 0:
		header = "Basic " + base64.StdEncoding.EncodeToString([]byte(s.username+":"+s.password))
	}
	s.signed = header != ""
	return header
}
