package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// errForm is never shown: the decoder words its error from the field's want tag.
var errForm = errors.New("not in the expected form")

var quantity = regexp.MustCompile(`^(\d+(?:\.\d+)?) *([a-z]+) *`)

// sumOf adds up quantities such as "1h 30m". A bare 0 needs no unit.
func sumOf(n *yaml.Node, units map[string]float64) (int64, error) {
	const largest = 1 << 62
	text, sum := strings.ToLower(strings.TrimSpace(n.Value)), 0.0
	for text != "0" {
		m := quantity.FindStringSubmatch(text)
		if m == nil || units[m[2]] == 0 {
			return 0, errForm
		}
		number, _ := strconv.ParseFloat(m[1], 64) // infinite if too long
		if sum += number * units[m[2]]; sum > largest {
			return 0, errForm
		}
		if text = text[len(m[0]):]; text == "" {
			break
		}
	}
	return int64(sum), nil
}

// Duration is a length of time, such as 30s, 1h30m or 14 days.
type Duration time.Duration

var timeUnits = map[string]float64{
	"ms": 1e6, "s": 1e9, "sec": 1e9, "second": 1e9, "seconds": 1e9, "m": 60e9, "min": 60e9, "minute": 60e9, "minutes": 60e9,
	"h": 3600e9, "hour": 3600e9, "hours": 3600e9, "d": 86400e9, "day": 86400e9, "days": 86400e9,
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (d *Duration) UnmarshalYAML(n *yaml.Node) error {
	sum, err := sumOf(n, timeUnits)
	*d = Duration(sum)
	return err
}

// Or returns the duration, or a default if it was not written.
func (d *Duration) Or(otherwise time.Duration) time.Duration {
	if d == nil {
		return otherwise
	}
	return time.Duration(*d)
}

// Bytes is an amount of disk space, such as 500MB.
type Bytes int64

var sizeUnits = map[string]float64{
	"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (b *Bytes) UnmarshalYAML(n *yaml.Node) error {
	sum, err := sumOf(n, sizeUnits)
	*b = Bytes(sum)
	return err
}

// Names is a list that may be written as one name, or several with commas. It is nil only if it was left out.
type Names []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (names *Names) UnmarshalYAML(n *yaml.Node) error {
	*names = Names{}
	if n.Kind != yaml.ScalarNode {
		return n.Decode((*[]string)(names))
	}
	for name := range strings.SplitSeq(n.Value, ",") {
		*names = append(*names, strings.TrimSpace(name))
	}
	return nil
}

// Hours are spans of the day, each from and until a number of minutes after midnight.
// A span that ends before it starts runs into the next day.
type Hours [][2]int

const minutesInDay = 24 * 60

var span = regexp.MustCompile(`^(\d\d?)[:.]([0-5]\d) *(?:-|–|to) *(\d\d?)[:.]([0-5]\d)$`)

// UnmarshalYAML implements yaml.Unmarshaler.
func (h *Hours) UnmarshalYAML(n *yaml.Node) error {
	var spans Names
	if err := spans.UnmarshalYAML(n); err != nil {
		return err
	}
	for _, text := range spans {
		var h1, m1, h2, m2 int
		if !span.MatchString(text) {
			return errForm
		}
		_, _ = fmt.Sscanf(span.ReplaceAllString(text, "$1 $2 $3 $4"), "%d %d %d %d", &h1, &m1, &h2, &m2) // they are digits
		from, until := h1*60+m1, h2*60+m2
		if from >= minutesInDay || until > minutesInDay || from == until {
			return errForm
		}
		*h = append(*h, [2]int{from, until})
	}
	return nil
}

// Days is a set of weekdays, with a bit for each time.Weekday.
type Days uint8

// UnmarshalYAML implements yaml.Unmarshaler.
func (d *Days) UnmarshalYAML(n *yaml.Node) error {
	var names Names
	if err := names.UnmarshalYAML(n); err != nil || len(names) == 0 {
		return errForm
	}
	for _, name := range names {
		day := time.Sunday
		for len(name) < 3 || !strings.HasPrefix(strings.ToLower(day.String()), strings.ToLower(name)) {
			if day++; day > time.Saturday {
				return errForm
			}
		}
		*d |= 1 << day
	}
	return nil
}

func (d Days) has(day time.Weekday) bool { return d == 0 || d&(1<<day) != 0 }

// ParseTime reads a day or a time, which is in a location unless it has its own offset, and returns it in that location.
func ParseTime(text string, location *time.Location) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, location); err == nil {
			return t.In(location), nil
		}
	}
	return time.Time{}, errors.New("expected a day or a time, such as 2027-03-01 or 2027-03-01T22:30")
}
