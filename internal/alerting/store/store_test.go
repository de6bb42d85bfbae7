package store

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	roomy = Limits{Age: 24 * time.Hour, MaxBytes: 1 << 30}
	noon  = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
)

func open(t testing.TB, dir string, limits Limits) *Store {
	s, err := Open(dir, limits)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func save(t testing.TB, s *Store, events ...Event) {
	c := Changes{Events: map[int64]Event{}}
	for _, e := range events {
		c.Events[e.ID] = e
	}
	require.NoError(t, s.Save(c))
}

func TestPagesOfAnyFilterHoldExactlyWhatMatches(t *testing.T) {
	s, random := open(t, t.TempDir(), roomy), rand.New(rand.NewPCG(1, 2))
	pick := func() string { return []string{"", "a", "b", "'; --"}[random.IntN(4)] }
	some := func() []string { return []string{pick(), pick()}[:random.IntN(3)*random.IntN(2)] }
	moment := func() time.Time { return noon.Add(time.Duration(random.IntN(50)) * time.Second) }
	var all []Event
	for id := range int64(300) {
		all = append(all, Event{ID: id + 1, Time: moment(), Camera: pick(), Action: pick(), Rule: pick(), Zone: pick(), Verdict: pick(), Open: id%3 == 0})
	}
	save(t, s, all...)
	for i := range all {
		all[i].CameraID = all[i].Camera
	}
	slices.SortFunc(all, func(a, b Event) int { return b.Cursor().Compare(a.Cursor()) })
	for i := range 100 {
		f := Filter{Cameras: some(), Actions: some(), Rules: some(), Zones: some(), OnlyOpen: i%5 == 0, Limit: 17}
		if i%2 == 0 {
			f.Since, f.Until = moment().Add(-20*time.Second), moment()
		}
		if i%3 == 0 {
			f.Verdict = pick()
		}
		want, got := slices.DeleteFunc(slices.Clone(all), func(e Event) bool { return !f.Matches(e) }), []Event{}
		for {
			page, err := s.Events(f)
			require.NoError(t, err)
			if got = append(got, page...); len(page) < f.Limit {
				break
			}
			f.Before, err = ParseCursor(page[len(page)-1].Cursor().String())
			require.NoError(t, err)
		}
		require.Equal(t, want, got, "%+v", f)
	}
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd #?% name")
	require.NoError(t, os.Mkdir(dir, 0o700))
	s, err := Open(dir, roomy)
	require.NoError(t, err)
	_, err = s.db.Load().write.Exec("PRAGMA user_version=99")
	require.NoError(t, err)
	require.NoError(t, s.Close())
	unfinished := filepath.Join(dir, mediaFolder, "1.mp4"+partSuffix)
	require.NoError(t, os.WriteFile(unfinished, nil, 0o600))
	before, err := os.ReadFile(filepath.Join(dir, File))
	require.NoError(t, err)

	_, err = Open(dir, roomy)
	require.ErrorContains(t, err, "format 99")
	after, err := os.ReadFile(filepath.Join(dir, File))
	require.NoError(t, err)
	require.Equal(t, before, after)
	require.FileExists(t, unfinished)
}

func (s *Store) having(kind Kind) (ids []int64) {
	names, _ := filepath.Glob(filepath.Join(s.media.dir, "*"+string(kind)))
	for _, name := range names {
		var id int64
		_, _ = fmt.Sscanf(filepath.Base(name), "%d.", &id)
		ids = append(ids, id)
	}
	return ids
}

func TestTheOldestClipsGoFirstAndSnapshotsLast(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, Limits{MaxBytes: 3600})
	for id := range int64(5) {
		require.NoError(t, s.Put(id+1, Snapshot, make([]byte, 100)))
		require.NoError(t, s.Put(id+1, Clip, make([]byte, 1000)))
	}
	require.Equal(t, []int64{3, 4, 5}, s.having(Clip))
	require.Len(t, s.having(Snapshot), 5)
	require.False(t, s.Usage().Low)

	s = open(t, dir, Limits{MaxBytes: 1 << 30, MinFree: 1 << 60})
	require.True(t, s.Usage().Low)
	require.Equal(t, []int64{5}, s.having(Clip))
}

func TestAFullDatabaseCostsClipsAndLeavesNothingHalfSaved(t *testing.T) {
	s := open(t, t.TempDir(), roomy)
	for id := range int64(3) {
		require.NoError(t, s.Put(id+1, Clip, make([]byte, 1000)))
	}
	reserve := filepath.Join(s.media.dir, reserveFile)
	s.Usage()
	require.FileExists(t, reserve)
	_, err := s.db.Load().write.Exec("PRAGMA max_page_count=1")
	require.NoError(t, err)
	err = s.Save(Changes{Events: map[int64]Event{9: {ID: 9}}, Posted: []Letter{{"phone", "a", make([]byte, 1<<16)}}})
	require.True(t, isFull(err), err)
	require.NoFileExists(t, reserve)
	require.Equal(t, []int64{3}, s.having(Clip))
	require.True(t, s.Usage().Low)
	_, err = s.Event(9)
	require.ErrorIs(t, err, ErrNoEvent)
}

func TestOldEventsExpireButNotOpenOnesOrThoseFromAnUnsetClock(t *testing.T) {
	s, old := open(t, t.TempDir(), roomy), noon.AddDate(0, 0, -2)
	save(t, s, Event{ID: 1, Time: old}, Event{ID: 2, Time: old, Open: true}, Event{ID: 3, Time: noon}, Event{ID: noon.UnixMilli(), Time: time.Unix(60, 0)})
	for _, id := range []int64{1, 2, 4} { // the last has no event
		require.NoError(t, s.Put(id, Clip, []byte("x")))
	}
	more, err := s.Expire(noon)
	require.NoError(t, err)
	require.False(t, more)
	left, err := s.Events(Filter{})
	require.NoError(t, err)
	require.Len(t, left, 3)
	require.False(t, slices.ContainsFunc(left, func(e Event) bool { return e.ID == 1 }))
	require.Equal(t, []int64{2}, s.having(Clip))
}

// BenchmarkMillion lists a page of 100 from a million events on 16 cameras, one every two seconds.
func BenchmarkMillion(b *testing.B) {
	const count = 1_000_000
	s := open(b, b.TempDir(), roomy)
	actions := []string{"cross", "enter", "leave", "loiter", "wave", "fall", "down", "offline"}
	for id := range int64(16 * len(actions)) {
		save(b, s, Event{ID: id + 1, Time: noon, Camera: fmt.Sprint("camera ", id%16), Action: actions[id/16], Rule: actions[id/16] + " rule", Zone: fmt.Sprint("zone ", id%4), Message: "Someone has entered the zone"})
	}
	require.NoError(b, s.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec(`WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n LIMIT ?)
			INSERT INTO events SELECT i, time + 2000 * i, kind, i % 100000 = 0, iif(i % 50 = 0, 'wrong', ''), json FROM n CROSS JOIN events ON id = 1 + i * 7 % 127`, count)
		return err
	}))
	middle := noon.Add(count * time.Second)
	for name, f := range map[string]Filter{
		"all": {}, "camera": {Cameras: []string{"camera 3"}}, "action": {Actions: []string{"fall"}}, "rule": {Rules: []string{"wave rule"}},
		"zone": {Zones: []string{"zone 1"}}, "verdict": {Verdict: "wrong"}, "open": {OnlyOpen: true}, "day": {Since: middle, Until: middle.AddDate(0, 0, 1)},
		"deep page": {Before: Cursor{noon.UnixMilli() + 1e7, 1}}, "nearly all kinds": {Actions: actions[1:]},
		"never together": {Cameras: []string{"camera 3"}, Zones: []string{"zone 1"}},
		"everything":     {Cameras: []string{"camera 3"}, Actions: actions[:4], Verdict: "wrong", Until: middle},
	} {
		f.Limit = 100
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := s.Events(f)
				require.NoError(b, err)
			}
		})
	}
	b.Run("choices", func(b *testing.B) {
		for b.Loop() {
			_, err := s.Choices()
			require.NoError(b, err)
		}
	})
}
