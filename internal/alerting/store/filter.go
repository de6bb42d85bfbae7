package store

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Filter chooses events. An event must match each field that is set, and any one value of a list.
type Filter struct {
	Cameras, Actions, Rules, Zones []string
	Verdict                        string
	OnlyOpen                       bool
	// Since is included, and Until is not.
	Since, Until time.Time
	// Before continues a list, with only what is older.
	Before Cursor
	// Limit of 0 means all.
	Limit int
}

// Cursor is a place in the list of events. It stays valid when its event is deleted.
type Cursor struct{ time, id int64 }

// Cursor returns the event's place.
func (e *Event) Cursor() Cursor { return Cursor{e.Time.UnixMilli(), e.ID} }

func (c Cursor) String() string { return fmt.Sprintf("%d_%d", c.time, c.id) }

// ParseCursor reads what String wrote.
func ParseCursor(text string) (c Cursor, err error) {
	at, id, _ := strings.Cut(text, "_")
	var second error
	c.time, err = strconv.ParseInt(at, 10, 64)
	c.id, second = strconv.ParseInt(id, 10, 64)
	return c, errors.Join(err, second)
}

// Events returns the events that match, newest first.
func (s *Store) Events(f Filter) ([]Event, error) {
	query, args := f.query(s.names.Load())
	return collect(s.db.Load().read, s.scanEvent, query, args...)
}

// span returns the condition on a table's time and id, with its arguments.
func (f Filter) span() (string, []any) {
	since, before := int64(math.MinInt64), Cursor{math.MaxInt64, math.MaxInt64}
	if !f.Since.IsZero() {
		since = f.Since.UnixMilli()
	}
	if f.Before != (Cursor{}) {
		before = f.Before
	}
	if !f.Until.IsZero() && f.Until.UnixMilli() <= before.time {
		before = Cursor{f.Until.UnixMilli(), math.MinInt64}
	}
	return "time BETWEEN ? AND ? AND (time < ? OR id < ?)", []any{since, before.time, before.time, before.id}
}

func (f Filter) limit() int { return cmp.Or(f.Limit, -1) }

// query names its index, since SQLite has no statistics to choose by. With by_kind and
// by_verdict it reads each matching kind from its newest event, and stops at the limit.
func (f Filter) query(cameras *names) (string, []any) {
	index := "by_time"
	where, args := f.span()
	kinds := ""
	if len(f.Cameras) > 0 {
		kinds, args = among("camera_id", cameras.ids(f.Cameras...), args)
	}
	for column, values := range map[string][]string{"action": f.Actions, "rule": f.Rules, "zone": f.Zones} {
		if len(values) > 0 {
			var condition string
			condition, args = among(column, values, args)
			kinds += condition
		}
	}
	if kinds != "" || f.Verdict != "" {
		index, where = "by_kind", where+" AND kind IN (SELECT kind FROM kinds WHERE true"+kinds+")"
	}
	if f.Verdict != "" {
		index, where, args = "by_verdict", where+" AND verdict != '' AND verdict = ?", append(args, f.Verdict)
	}
	if f.OnlyOpen {
		index, where = "by_open", where+" AND open"
	}
	const order = " ORDER BY time DESC, id DESC"
	return "SELECT json FROM events WHERE id IN (SELECT id FROM events INDEXED BY " + index + " WHERE " + where + order + " LIMIT ?)" + order,
		append(args, f.limit())
}

// Choices are the values that stored events have, to filter by.
type Choices struct {
	Cameras []string `json:"cameras"`
	Actions []string `json:"actions"`
	Rules   []string `json:"rules"`
	Zones   []string `json:"zones"`
}

// Choices returns them, each list in order.
func (s *Store) Choices() (Choices, error) {
	kinds, err := collect(s.db.Load().read, func(rows *sql.Rows, k *[4]string) error { return rows.Scan(&k[0], &k[1], &k[2], &k[3]) },
		"SELECT camera_id, action, rule, zone FROM kinds WHERE EXISTS (SELECT 1 FROM events WHERE events.kind = kinds.kind)")
	for i := range kinds {
		kinds[i][0] = s.names.Load().of(kinds[i][0])
	}
	column := func(i int) []string {
		values := []string{}
		for _, k := range kinds {
			if k[i] != "" {
				values = append(values, k[i])
			}
		}
		slices.Sort(values)
		return slices.Compact(values)
	}
	return Choices{column(0), column(1), column(2), column(3)}, err
}

// Compare puts older events first.
func (c Cursor) Compare(o Cursor) int {
	return cmp.Or(cmp.Compare(c.time, o.time), cmp.Compare(c.id, o.id))
}

// Matches applies the filter to an event that is not in the database.
func (f Filter) Matches(e Event) bool {
	oneOf := func(values []string, value string) bool { return len(values) == 0 || slices.Contains(values, value) }
	return oneOf(f.Cameras, e.Camera) && oneOf(f.Actions, e.Action) && oneOf(f.Rules, e.Rule) && oneOf(f.Zones, e.Zone) &&
		(f.Verdict == "" || f.Verdict == e.Verdict) && (e.Open || !f.OnlyOpen) &&
		!e.Time.Before(f.Since) && (f.Until.IsZero() || e.Time.Before(f.Until)) && (f.Before == Cursor{} || e.Cursor().Compare(f.Before) < 0)
}
