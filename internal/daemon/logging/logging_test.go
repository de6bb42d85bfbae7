package logging_test

import (
	"errors"
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"watchd/internal/daemon/logging"
)

func TestNoSpellingOfAPasswordIsLogged(t *testing.T) {
	const password = `p@ss "w/rd"`
	var secrets logging.Secrets
	secrets.Add("admin", password)
	for _, spelling := range []string{
		password, "p%40ss+%22w%2Frd%22", "p%40ss%20%22w%2Frd%22", "%70@ss%20%22w%2frd%22", "p%2540ss%2520%2522w%252Frd%2522",
		`p@ss \"w/rd\"`, "p@ss &#34;w/rd&#34;", "YWRtaW46cEBzcyAidy9yZCI", "cEBzcyAidy9yZCI",
	} {
		var out strings.Builder
		logging.New(&out, zap.DebugLevel, &secrets).Named("hall").Debug("sent "+spelling, zap.Error(errors.New(spelling)))
		require.Regexp(t, `^\S+ DEBUG hall: sent \*\*\* \{"error": "\*\*\*"\}\n$`, out.String())
	}
}

func TestPasswordsInAddressesNeedNoAdding(t *testing.T) {
	for text, want := range map[string]string{
		"open rtsp://admin:a@b/c@host/x: refused": "open rtsp://admin:***@host/x: refused",
		"http://h/v?user=a&PWD=x1&size=2":         "http://h/v?user=a&PWD=***&size=2",
		"rtsp://host:554/stream":                  "rtsp://host:554/stream",
		"a camera's words\r\nINFO forged\x1b[2J":  "a camera's words INFO forged [2J",
	} {
		require.Equal(t, want, new(logging.Secrets).Line(text))
	}
}

func FuzzAnyPasswordIsMaskedHoweverItIsEscaped(f *testing.F) {
	for _, password := range []string{"hunter2", "<a&b>\\ 100%25", "pä\xffss\n\x00", "(?i)[+*", strings.Repeat("long ", 60)} {
		f.Add(password)
	}
	f.Fuzz(func(t *testing.T, password string) {
		if len(password) < 4 || strings.Trim(password, "*") == "" {
			t.Skip()
		}
		var secrets logging.Secrets
		secrets.Add("", password)
		for _, spelling := range []string{password, url.QueryEscape(password), url.PathEscape(password), html.EscapeString(password)} {
			require.Equal(t, "***", secrets.Line(spelling))
		}
	})
}
