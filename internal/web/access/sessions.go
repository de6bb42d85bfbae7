package access

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"watchd/internal/datafile"
)

const (
	signedOutFile = "signed-out.json"
	// maxSignedOut is how many of a token's sessions are listed as ended. One more ends all that are as old as the first.
	maxSignedOut = 256
	// maxInUse bounds the sessions whose viewers a sign-out can end. One more cuts off some other's, who reconnect.
	maxInUse = 4096
)

// signedOut is one token's sessions that have ended before their time. Nothing leaves it by the clock, which may be wrong.
type signedOut struct {
	// Floor ends every session that would last until then or less, in Unix seconds.
	Floor    int64          `json:"floor,omitempty"`
	Sessions []endedSession `json:"sessions"`
}

type endedSession struct {
	ID string `json:"id"`
	// Ends is no earlier than the end of any cookie that the session was given.
	Ends int64 `json:"ends"`
}

type signedOutList struct {
	Format int `json:"format"`
	// Tokens goes by their hashes.
	Tokens map[string]signedOut `json:"tokens"`
}

// sessions knows which have signed out. A session keeps its ID when its cookie is renewed. Only the daemon writes the file.
type sessions struct {
	mu               sync.Mutex
	path             string
	ended            map[string]signedOut
	inUse            map[string]*Grant // by ID
	unread, unstored error
}

func (s *sessions) load(path string) error {
	var list signedOutList
	if s.unread = datafile.ReadJSON(path, format, &list); errors.Is(s.unread, fs.ErrNotExist) {
		s.unread = nil
	}
	s.path, s.ended, s.inUse = path, map[string]signedOut{}, map[string]*Grant{}
	maps.Copy(s.ended, list.Tokens)
	return s.unread
}

// resume returns a token as proved by one of its sessions, or nil if that has signed out.
func (s *sessions) resume(token *Grant, id string, ends int64) *Grant {
	s.mu.Lock()
	defer s.mu.Unlock()
	if out := s.ended[token.Hash]; ends <= out.Floor || slices.ContainsFunc(out.Sessions, func(e endedSession) bool { return e.ID == id }) {
		return nil
	}
	if g := s.inUse[id]; g != nil && g.Valid.Err() == nil {
		return g
	}
	for other := range s.inUse {
		if len(s.inUse) < maxInUse {
			break
		}
		s.cutOff(other)
	}
	g := &Grant{record: token.record, Guessable: token.Guessable, session: id}
	g.Valid, g.revoke = context.WithCancel(token.Valid)
	s.inUse[id] = g
	return g
}

func (s *sessions) cutOff(id string) {
	if g := s.inUse[id]; g != nil {
		g.revoke()
		delete(s.inUse, id)
	}
}

// endOfNew returns when a token's new cookie ends, in Unix seconds.
func (s *sessions) endOfNew(token *Grant) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(time.Now().Add(Session.Life).Unix(), s.ended[token.Hash].Floor+1)
}

// SignOut ends the session that proved a grant, with its earlier cookies and its live viewers.
// If the disk does not take that, it holds all the same, and Follow stores it later.
func (t *Tokens) SignOut(g *Grant) {
	s := &t.sessions
	ends := s.endOfNew(g)
	tokens, _, trouble := t.current()
	s.mu.Lock()
	defer s.mu.Unlock()
	out := s.ended[g.Hash]
	if out.Sessions = append(out.Sessions, endedSession{g.session, ends}); len(out.Sessions) > maxSignedOut {
		out.Floor, out.Sessions = max(out.Floor, out.Sessions[0].Ends), out.Sessions[1:]
	}
	s.ended[g.Hash] = out
	s.cutOff(g.session)
	if trouble == nil && len(s.ended) > 2*maxTokens { // until then, a revoked token's may still be needed after a restore
		maps.DeleteFunc(s.ended, func(hash string, _ signedOut) bool {
			return !slices.ContainsFunc(tokens, func(token *Grant) bool { return token.Hash == hash })
		})
	}
	s.write()
}

// write leaves alone a file that could not be read. The caller holds s.mu.
func (s *sessions) write() {
	if s.unread == nil {
		s.unstored = datafile.WriteJSON(s.path, signedOutList{format, s.ended})
	}
}

// save tries again a write that failed.
func (s *sessions) save() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unstored != nil {
		s.write()
	}
}

func (s *sessions) trouble() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.unread, s.unstored)
}
