package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

const (
	usualPage, largestPage = 100, 1000 // events
	maxFilterValues        = 256
)

func isVerdict(text string) bool { return text == "" || text == "right" || text == "wrong" }

// withFilter takes only the keys that it is given, if it is given any.
func (s *Server) withFilter(serve func(http.ResponseWriter, *http.Request, store.Filter), keys ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		filter, err := parseFilter(r.URL.RawQuery, s.Alerts.Location())
		for key := range r.URL.Query() {
			if keys != nil && !slices.Contains(keys, key) {
				err = fmt.Errorf("%s: expected one of %s", key, strings.Join(keys, ", "))
			}
		}
		if err != nil {
			fail(w, http.StatusBadRequest, err.Error())
			return
		}
		serve(w, r, filter)
	}
}

// parseFilter refuses what it does not know, since a misspelt filter would quietly match everything. An empty value is left out.
func parseFilter(rawQuery string, location *time.Location) (store.Filter, error) {
	f := store.Filter{Limit: usualPage}
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return f, err
	}
	for key, values := range query {
		if len(values) > maxFilterValues {
			return f, fmt.Errorf("%s: at most %d values", key, maxFilterValues)
		}
		for _, value := range values {
			if value == "" {
				continue
			}
			if want := setFilter(&f, key, value, location); want != "" {
				return f, fmt.Errorf("%s=%s: expected %s", key, value, want)
			}
		}
	}
	return f, nil
}

// setFilter returns what it wanted, if it did not get that.
func setFilter(f *store.Filter, key, value string, location *time.Location) (want string) {
	const aTime = "a day or a time, such as 2027-03-01 or 2027-03-01T22:00:00Z"
	// An offset's plus arrives as a space unless it was escaped.
	parseTime := func() (time.Time, error) { return config.ParseTime(strings.ReplaceAll(value, " ", "+"), location) }
	var err error
	switch key {
	case "camera":
		f.Cameras = append(f.Cameras, value)
	case "action":
		f.Actions = append(f.Actions, value)
	case "rule":
		f.Rules = append(f.Rules, value)
	case "zone":
		f.Zones = append(f.Zones, value)
	case "verdict":
		if f.Verdict = value; !isVerdict(value) {
			return "right or wrong"
		}
	case "open":
		if f.OnlyOpen = value == "true"; !f.OnlyOpen {
			return "true"
		}
	case "since":
		f.Since, err = parseTime()
		want = aTime
	case "until":
		f.Until, err = parseTime()
		want = aTime
	case "before":
		f.Before, err = store.ParseCursor(value)
		want = "the cursor from a Link header"
	case "limit":
		if f.Limit, err = strconv.Atoi(value); err != nil || f.Limit < 1 || f.Limit > largestPage {
			return fmt.Sprintf("a number from 1 to %d", largestPage)
		}
	default:
		return "one of camera, action, rule, zone, verdict, open, since, until, before and limit"
	}
	if err != nil {
		return want
	}
	return ""
}
