package capture

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// A shorter path or query than shortestKey is an ordinary word such as "video", and a shorter
// password than shortestPassword is found in many. Masking those everywhere would garble the text, and
// the gaps would spell them out. So they are masked only where they are not part of something else.
const (
	shortestKey      = 12
	shortestPassword = 4
)

// scrub makes text from the camera or a library safe to show: one short line, without secrets.
func (r remote) scrub(text string) string {
	hide := func(secret string, shortest int) {
		if len(secret) >= shortest || strings.Contains(secret, "=") {
			text = strings.ReplaceAll(text, secret, "***")
		} else if secret != "" {
			word := regexp.QuoteMeta(strings.ToValidUTF8(secret, "\uFFFD"))
			asPath := regexp.MustCompile(`((?:^|[^\w/]|://[^\s/]*)/)` + word)
			alone := regexp.MustCompile(`(^|[^\w/-])` + word + `($|[^\w/-])`)
			text = alone.ReplaceAllString(asPath.ReplaceAllString(text, "${1}***"), "${1}***${2}")
		}
	}
	for _, secret := range []string{r.url.RawQuery, strings.TrimPrefix(r.url.EscapedPath(), "/"), strings.TrimPrefix(r.url.Path, "/")} {
		hide(secret, shortestKey)
	}
	if r.password != "" {
		quoted := fmt.Sprintf("%q", r.password)
		for _, spelling := range []string{
			base64.RawStdEncoding.EncodeToString([]byte(r.username + ":" + r.password)),
			url.QueryEscape(r.password), url.PathEscape(r.password), url.UserPassword("", r.password).String()[1:], quoted[1 : len(quoted)-1], r.password,
		} {
			hide(spelling, shortestPassword)
		}
	}
	return fmt.Sprintf("%.200s", strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
}
