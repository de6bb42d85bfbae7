package config

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

var (
	syntaxLine    = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

const quoteHint = "put text that starts with a symbol in 'single quotes'"

func syntaxError(file string, text []byte, err error) error {
	// yaml.v3 gives no line for this, and would quote a password that starts with a star.
	if m := unknownAnchor.FindStringSubmatch(err.Error()); m != nil {
		return fmt.Errorf("%s:%d: * refers to an anchor that does not exist; %s", file, lineOf(text, "*"+m[1]), quoteHint)
	}
	m := syntaxLine.FindStringSubmatch(err.Error())
	switch {
	case m == nil || !utf8.Valid(text):
		return fmt.Errorf("%s: %w", file, err)
	case bytes.ContainsRune(text, '\u00a0'):
		return fmt.Errorf("%s:%d: a no-break space, as pasted from a web page; type a plain one", file, lineOf(text, "\u00a0"))
	case strings.Contains(m[2], "control characters"):
		return fmt.Errorf("%s: %s", file, m[2])
	case m[2] == "did not find expected key" || m[2] == "did not find expected '-' indicator":
		return misplacedLine(file, text, err)
	}
	// yaml.v3 leaves out the number of the first line.
	return fmt.Errorf("%s:%s: %s; indent with spaces, and %s", file, cmp.Or(m[1], "1"), m[2], quoteHint)
}

// lineOf returns the number of the first line that holds part.
func lineOf(text []byte, part string) int {
	before, _, _ := bytes.Cut(text, []byte(part))
	return 1 + bytes.Count(before, []byte("\n"))
}

func unknownKey(key string, keys []string) string {
	// Without a space after the colon, YAML takes the value for a part of the key.
	if before, _, found := strings.Cut(key, ":"); found {
		return fmt.Sprintf("put a space after %q", before+":")
	}
	// The same goes for a line that has lost its colon, and has another further on.
	if end := strings.IndexAny(key, " ="); end > 0 && slices.Contains(keys, key[:end]) {
		return fmt.Sprintf("put a colon after %q", key[:end])
	}
	typed := strings.ToLower(key)
	distance := func(k string) int {
		if len(typed) >= 3 && strings.HasPrefix(k, typed) {
			return 1
		}
		return levenshtein.ComputeDistance(typed, k)
	}
	likely := slices.MinFunc(keys, func(a, b string) int { return distance(a) - distance(b) })
	if distance(likely) <= max(2, len(likely)/3) {
		return fmt.Sprintf("unknown key %q; did you mean %q?", key, likely)
	}
	return fmt.Sprintf("unknown key %q; the keys here are %s", key, strings.Join(keys, ", "))
}
