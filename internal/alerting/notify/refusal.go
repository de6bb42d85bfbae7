package notify

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// maxWords, in characters, is how much of a server's own explanation is shown.
const maxWords = 200

// statusError is an HTTP reply that is not a success.
type statusError struct {
	status int
	// words are the server's own, and code is its number for them, as ntfy gives one.
	words string
	code  int
	// retryAfter is the wait that it asks for, if any.
	retryAfter time.Duration
}

func newStatusError(reply *http.Response) *statusError {
	const enough = 4 << 10
	body, _ := io.ReadAll(io.LimitReader(reply.Body, enough)) // the status will do without it
	s := &statusError{status: reply.StatusCode}
	s.words, s.code = explanation(body)
	// Some servers quote the request, whose path or query may be a secret.
	for _, secret := range []string{reply.Request.URL.RawQuery, reply.Request.URL.EscapedPath(), reply.Request.URL.Path} {
		if len(secret) > 1 {
			s.words = strings.ReplaceAll(s.words, secret, "***")
		}
	}
	if letters := []rune(s.words); len(letters) > maxWords {
		s.words = strings.TrimRightFunc(string(letters[:maxWords]), func(r rune) bool { return r != ' ' }) + "…" // half a secret would not be masked
	}
	after := reply.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		s.retryAfter = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		s.retryAfter = time.Until(date)
	}
	return s
}

// explanation returns one line of a reply's text, or of the message in its JSON. A web page has none.
func explanation(body []byte) (words string, code int) {
	words = strings.TrimSpace(strings.ToValidUTF8(string(body), ""))
	if strings.HasPrefix(words, "<") {
		return "", 0
	}
	if strings.HasPrefix(words, "{") {
		var fields struct {
			Error, Message, Description string
			Errors                      []string
			Code                        int
		}
		_ = json.Unmarshal(body, &fields) // a field of another type stays empty
		words, code = cmp.Or(fields.Error, fields.Message, fields.Description, strings.Join(fields.Errors, "; ")), fields.Code
	}
	return strings.Join(strings.FieldsFunc(words, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "), code
}

func (s *statusError) Error() string {
	text := fmt.Sprintf("answered %d %s", s.status, http.StatusText(s.status))
	if s.words != "" {
		text += ` ("` + s.words + `")`
	}
	switch {
	case s.status/100 == 3:
		text += "; write the address that it leads to"
	case s.status == http.StatusUnauthorized || s.status == http.StatusForbidden:
		text += "; check the receiver's token, or username and password, and that account's rights"
	}
	return text
}

// hasStatus returns the reply behind an error, if it has one of some statuses.
func hasStatus(err error, statuses ...int) (*statusError, bool) {
	s, ok := errors.AsType[*statusError](err)
	return s, ok && slices.Contains(statuses, s.status)
}
