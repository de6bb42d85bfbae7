package store

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const day = 24 * time.Hour

func TestRoutineEventsNeverPushOutAFallsFiles(t *testing.T) {
	dir, id := t.TempDir(), int64(0)
	raise := func(s *Store, action string) {
		id++
		require.NoError(t, s.Put(id, Snapshot, make([]byte, 100)))
		save(t, s, Event{ID: id, Time: noon, Action: action, Urgent: action == "fall"})
		require.NoError(t, s.Put(id, Clip, make([]byte, 1000)))
	}
	for range 2 { // the second time, only the database knows of the first fall
		s := open(t, dir, Limits{MaxBytes: 3600})
		raise(s, "fall")
		for range 8 {
			raise(s, "cross")
		}
		require.NoError(t, s.Close())
	}
	s := open(t, dir, Limits{MaxBytes: 3600})
	require.ElementsMatch(t, []int64{1, 10, 18}, s.having(Clip))
	require.Subset(t, s.having(Snapshot), []int64{1, 10, 18})
	raise(s, "fall")
	require.ElementsMatch(t, []int64{10, 18, 19}, s.having(Clip), "only a fall pushes out a fall")
}

// calendar runs a store that keeps events for 30 days, and has one from each of the 30 before noon.
type calendar struct {
	*testing.T
	dir    string
	store  *Store
	wall   time.Time
	uptime time.Duration
}

func newCalendar(t *testing.T) *calendar {
	c := &calendar{T: t, dir: t.TempDir(), wall: noon}
	c.store = open(t, c.dir, Limits{Age: 30 * day})
	for age := range 30 {
		at := noon.AddDate(0, 0, -age).Add(-time.Hour)
		save(t, c.store, Event{ID: at.UnixMilli(), Time: at})
	}
	return c
}

func (c *calendar) restart() {
	require.NoError(c, c.store.Close())
	c.store, c.uptime = open(c, c.dir, Limits{Age: 30 * day}), 0
}

// run lets days pass, and returns how many events are left.
func (c *calendar) run(days int) int {
	for ; ; days-- {
		_, err := c.store.Expire(c.store.SteadyTime(c.wall, c.uptime))
		require.NoError(c, err)
		if days == 0 {
			events, err := c.store.Events(Filter{})
			require.NoError(c, err)
			return len(events)
		}
		c.wall, c.uptime = c.wall.Add(day), c.uptime+day
	}
}

func TestAClockThatJumpsExpiresNothingEarly(t *testing.T) {
	for name, jump := range map[string]func(*calendar){
		"while running":          func(c *calendar) { c.run(0); c.wall = c.wall.Add(31 * day) },
		"while stopped":          func(c *calendar) { c.run(0); c.wall = c.wall.Add(31 * day); c.restart() },
		"before the first start": func(c *calendar) { c.wall = c.wall.AddDate(50, 0, 0) },
		"from 1970":              func(c *calendar) { c.run(0); c.restart(); c.wall = time.Unix(60, 0); c.run(0); c.wall = noon },
	} {
		t.Run(name, func(t *testing.T) {
			c := newCalendar(t)
			jump(c)
			require.Equal(t, 30, c.run(0))
			require.InDelta(t, 25, c.run(5), 1)
			c.restart()
			require.InDelta(t, 20, c.run(5), 1)
			c.wall = noon.Add(10 * day) // the clock is put right
			require.Equal(t, 20, c.run(0))
		})
	}
}

func TestEventsFromAfterALongStopExpireOnTime(t *testing.T) {
	c := newCalendar(t)
	c.run(0)
	c.wall = c.wall.Add(100 * day)
	c.restart()
	save(t, c.store, Event{ID: c.wall.UnixMilli(), Time: c.wall.Add(time.Hour)})
	require.Equal(t, 1, c.run(30))
	require.Zero(t, c.run(1))
}

func TestAConfirmedFallKeepsItsClipLongestAndItsRecordOutlastsOtherEvents(t *testing.T) {
	dir, limits := t.TempDir(), Limits{Age: 30 * day, Records: 365 * day, MaxBytes: 2500}
	s := open(t, dir, limits)
	fall := func(id int64, outcome string) {
		i := Incident{ID: id, Time: noon, Fell: noon, Events: []int64{id}, Outcome: outcome}
		require.NoError(t, s.Save(Changes{Events: map[int64]Event{id: {ID: id, Time: noon, Urgent: true}}, Incidents: map[int64]Incident{id: i}, Log: []Entry{{Time: noon}}}))
		require.NoError(t, s.Put(id, Clip, make([]byte, 1000)))
	}
	fall(1, Helped)
	fall(2, NotAFall)
	require.NoError(t, s.Close())
	s = open(t, dir, limits)
	fall(3, "")
	require.ElementsMatch(t, []int64{1, 3}, s.having(Clip))
	left := func(after time.Duration) []int {
		_, err := s.Expire(noon.Add(after))
		events, eventsErr := s.Events(Filter{})
		incidents, incidentsErr := s.Incidents(Filter{})
		log, logErr := s.Log(Filter{})
		require.NoError(t, errors.Join(err, eventsErr, incidentsErr, logErr))
		return []int{len(events), len(s.having(Clip)), len(incidents), len(log)}
	}
	require.Equal(t, []int{1, 1, 3, 3}, left(31*day))
	require.Equal(t, []int{0, 0, 0, 0}, left(366*day))
}
