package logging_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"watchd/internal/logging"
)

func TestNoSpellingOfAPasswordIsLogged(t *testing.T) {
	const password = `p@ss "w/rd"`
	var secrets logging.Secrets
	secrets.Add("admin", password)
	for _, spelling := range []string{password, "p%40ss+%22w%2Frd%22", "p%40ss%20%22w%2Frd%22", "YWRtaW46cEBzcyAidy9yZCI"} {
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
