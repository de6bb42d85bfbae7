package labels

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxLabel   = 64  // characters
	maxSeconds = 1e8 // three years
)

var (
	clockTime = regexp.MustCompile(`^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
	thousands = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
)

// parseTime reads seconds or h:mm:ss, with a decimal point or comma.
func parseTime(cell string, separator rune) (time.Duration, error) {
	// Only spreadsheets whose decimal mark is the comma separate with semicolons.
	if separator != ';' && thousands.MatchString(cell) {
		return 0, fmt.Errorf("%q could mean %s or %s seconds; write one of those", cell, strings.Replace(cell, ",", ".", 1), strings.Replace(cell, ",", "", 1))
	}
	parts := []string{strings.Replace(cell, ",", ".", 1)}
	if match := clockTime.FindStringSubmatch(parts[0]); match != nil {
		parts = match[1:]
	}
	var seconds float64
	for _, part := range parts {
		value, err := strconv.ParseFloat(part, 64)
		if seconds = 60*seconds + value; err != nil || !(seconds >= 0 && seconds <= maxSeconds) {
			return 0, fmt.Errorf("%q is not a time; write seconds, such as 12.5, or h:mm:ss", cell)
		}
	}
	return time.Duration(math.Round(seconds * float64(time.Second))), nil
}

func checkLabel(label string) error {
	if utf8.RuneCountInString(label) > maxLabel || strings.ContainsFunc(label, unicode.IsControl) {
		return fmt.Errorf("the label %.20q must be one line of at most %d characters", label, maxLabel)
	}
	return nil
}

// spellings makes labels that differ only in letter case one label, spelt as it first was.
type spellings map[string]string

// newSpellings starts with the names that rules and the default model use, so that "Fall" is a fall.
func newSpellings() spellings {
	s := spellings{}
	for name := range strings.FieldsSeq("stand walk run bend sit_down sit get_up wave jump fall lie other unknown") {
		s[name] = name
	}
	return s
}

func (s spellings) of(label string) string {
	key := strings.ToLower(norm.NFC.String(label)) // macOS types an accent apart from its letter
	if _, known := s[key]; !known {
		s[key] = label
	}
	return s[key]
}
