package logging

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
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
	minKeyLength    = 12
	// A secret is known by its first maxSpelt characters. A longer one takes the rest of its line with it.
	maxSpelt = 256
)

var (
	// The password runs to the last @, since users leave @ and / in it unescaped.
	urlPassword   = regexp.MustCompile(`(://[^\s:/@]*:)\S*@`)
	queryPassword = regexp.MustCompile(`(?i)((?:pass(?:word|wd)?|pwd|pas|token|secret|key|auth)=)[^\s&"]+`)
)

// Secrets masks passwords in text: any that stands in a URL, and those that were added,
// wherever they stand. The zero value is ready, and safe for concurrent use.
type Secrets struct {
	mu    sync.RWMutex
	added []secret // longest first, so that none leaves a part of another
}

type secret struct {
	text      string
	spellings *regexp.Regexp
}

// Add makes a password secret, however it is escaped, and in Base64. The username may be empty.
func (s *Secrets) Add(username, password string) {
	if password == "" {
		return
	}
	s.add(password)
	s.add(base64.RawStdEncoding.EncodeToString([]byte(username + ":" + password)))
	s.add(base64.RawStdEncoding.EncodeToString([]byte(password)))
}

// AddQuery makes secret the passwords in an address's query, which its server may quote alone.
func (s *Secrets) AddQuery(address string) {
	for _, found := range queryPassword.FindAllStringSubmatch(address, -1) {
		password := strings.TrimPrefix(found[0], found[1])
		if plain, err := url.QueryUnescape(password); err == nil {
			password = plain
		}
		s.add(password)
	}
}

// AddKey makes secret a text that may or may not be a key, such as a header's value, if it is long enough to be one.
func (s *Secrets) AddKey(text string) {
	if len(text) >= minKeyLength {
		s.add(text)
	}
}

func (s *Secrets) add(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(text) < minSecretLength || slices.ContainsFunc(s.added, func(old secret) bool { return old.text == text }) {
		return
	}
	s.added = append(s.added, secret{text, spellings(text)})
	slices.SortStableFunc(s.added, func(a, b secret) int { return len(b.text) - len(a.text) })
}

// spellings matches a text in which each character is plain, or escaped as in a URL (once or twice), Go, JSON or HTML.
func spellings(text string) *regexp.Regexp {
	var pattern strings.Builder
	characters := strings.Split(text, "")
	for _, c := range characters[:min(len(characters), maxSpelt)] {
		var inURL string
		for _, b := range []byte(c) {
			inURL += fmt.Sprintf("%%(?:25)?%02x", b)
		}
		fmt.Fprintf(&pattern, "(?:(?i:%s)", inURL)
		inGo := strconv.Quote(c)
		inJSON, _ := json.Marshal(c) // any string can be
		for _, form := range []string{inGo[1 : len(inGo)-1], string(inJSON[1 : len(inJSON)-1]), html.EscapeString(c), url.QueryEscape(c), c} {
			literal := regexp.QuoteMeta(strings.ToValidUTF8(form, "\uFFFD"))
			pattern.WriteString("|" + strings.ReplaceAll(literal, `\\`, `\\+`)) // quoting twice adds backslashes
		}
		pattern.WriteString(")")
	}
	if len(characters) > maxSpelt {
		pattern.WriteString("(?s:.*)")
	}
	matcher := regexp.MustCompile(pattern.String())
	matcher.Longest()
	return matcher
}

// Line returns text as one line, without secrets or control characters.
func (s *Secrets) Line(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, secret := range s.added {
		text = secret.spellings.ReplaceAllLiteralString(text, mask)
	}
	text = urlPassword.ReplaceAllString(text, "${1}"+mask+"@")
	text = queryPassword.ReplaceAllString(text, "${1}"+mask)
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
