package logging

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

const (
	mask = "***"
	// A shorter secret would match inside ordinary words and numbers, and the gaps would
	// spell it out. It is still masked where it stands in a URL.
	minSecretLength = 4
)

var (
	// The password runs to the last @, since users leave @ and / in it unescaped.
	urlPassword   = regexp.MustCompile(`(://[^\s:/@]*:)\S*@`)
	queryPassword = regexp.MustCompile(`(?i)((?:pass(?:word|wd)?|pwd|pas|token|secret|key|auth)=)[^\s&"]+`)
)

// Secrets masks passwords in text: any that stands in a URL, and those that were added,
// wherever they stand. The zero value is ready, and safe for concurrent use.
type Secrets struct {
	mu        sync.RWMutex
	spellings []string // longest first, so that none leaves a part of another
}

// Add makes a password, and each usual encoding of it, secret. The username may be empty.
func (s *Secrets) Add(username, password string) {
	if len(password) < minSecretLength {
		return
	}
	quoted := strconv.Quote(password)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spellings = append(s.spellings, password, quoted[1:len(quoted)-1],
		url.QueryEscape(password), url.PathEscape(password), url.UserPassword("", password).String()[1:],
		base64.RawStdEncoding.EncodeToString([]byte(username+":"+password)))
	slices.SortStableFunc(s.spellings, func(a, b string) int { return len(b) - len(a) })
}

// Line returns text as one line, without secrets or control characters.
func (s *Secrets) Line(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, spelling := range s.spellings {
		text = strings.ReplaceAll(text, spelling, mask)
	}
	text = urlPassword.ReplaceAllString(text, "${1}"+mask+"@")
	text = queryPassword.ReplaceAllString(text, "${1}"+mask)
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
