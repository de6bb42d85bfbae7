package store

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/datafile"
)

const pageSize = 4096

func openFalls(t *testing.T, s *Store) int {
	events, err := s.Events(Filter{OnlyOpen: true})
	require.NoError(t, err)
	return len(events)
}

// ruin returns what overwrites the first page of a table or an index, in a folder's database.
func ruin(t *testing.T, dir, name string) func([]byte) []byte {
	page, err := strconv.Atoi(dump(t, dir, "SELECT rootpage FROM sqlite_master WHERE name = '"+name+"'")[0])
	require.NoError(t, err)
	return func(data []byte) []byte {
		copy(data[(page-1)*pageSize:], bytes.Repeat([]byte{0xA5}, pageSize))
		return data
	}
}

func TestADamagedDatabaseIsSetAsideUntouchedAndWhatCanBeReadIsKept(t *testing.T) {
	for name, c := range map[string]struct {
		damage func([]byte) []byte
		open   int
	}{
		"no database": {func([]byte) []byte { return bytes.Repeat([]byte("junk"), 2000) }, 0},
		"empty":       {func([]byte) []byte { return []byte{} }, 0},
		"cut off":     {func(data []byte) []byte { return data[:3*pageSize] }, 0},
		"one index":   {ruin(t, released(t), "by_kind"), 4},
		"one table":   {ruin(t, released(t), "activity"), 4},
	} {
		t.Run(name, func(t *testing.T) {
			dir := released(t)
			data, err := os.ReadFile(filepath.Join(dir, File))
			require.NoError(t, err)
			data = c.damage(data)
			require.NoError(t, os.WriteFile(filepath.Join(dir, File), data, 0o600))
			require.NoError(t, os.Mkdir(filepath.Join(dir, mediaFolder), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(dir, mediaFolder, "1.jpg"), nil, 0o600))
			for id := range int64(2) {
				s := open(t, dir, roomy)
				require.NoError(t, s.Trouble())
				require.Equal(t, c.open, openFalls(t, s))
				save(t, s, Event{ID: id + 1, Time: noon})
				require.NoError(t, s.Close())
			}
			aside := datafile.SetAsideIn(dir)[File]
			require.Len(t, aside, 1)
			kept, err := os.ReadFile(filepath.Join(dir, aside[0]))
			require.NoError(t, err)
			require.Equal(t, data, kept)
		})
	}
}

func TestAFileIsReadPastALogOfJunk(t *testing.T) {
	dir := released(t)
	for _, suffix := range []string{"-wal", "-shm"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, File+suffix), bytes.Repeat([]byte("junk"), 3000), 0o600))
	}
	file, whole := peek(filepath.Join(dir, File))
	var peeked int
	require.NoError(t, file.QueryRow("SELECT count(*) FROM events WHERE open").Scan(&peeked))
	require.NoError(t, file.Close())
	require.True(t, whole)
	require.Equal(t, peeked, openFalls(t, open(t, dir, roomy)))
}

func TestDamageThatAWriteFindsCostsNoEvent(t *testing.T) {
	dir := released(t)
	require.NoError(t, open(t, dir, roomy).Close())
	damage, s := ruin(t, dir, "by_time"), open(t, dir, roomy)
	data, err := os.ReadFile(filepath.Join(dir, File))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, File), damage(data), 0o600))
	save(t, s, Event{ID: 1, Time: noon, Open: true})
	require.Len(t, datafile.SetAsideIn(dir)[File], 1)
	require.Equal(t, 5, openFalls(t, s))
}

func TestAFileThatCannotBeUsedAtTheStartIsReadAndLaterTakenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := released(t)
		other, err := sql.Open("sqlite3", address(filepath.Join(dir, File), "_txlock=immediate"))
		require.NoError(t, err)
		defer other.Close()
		lock, err := other.Begin() // keeps the migration out
		require.NoError(t, err)

		s, change := open(t, dir, roomy), Changes{Events: map[int64]Event{1: {ID: 1, Time: noon, Open: true}}}
		require.ErrorContains(t, s.Trouble(), "locked")
		require.Equal(t, 4, openFalls(t, s))
		letters, err := s.Outbox()
		require.NoError(t, err)
		require.Len(t, letters, 7)
		require.ErrorContains(t, s.Save(change), "locked")

		require.NoError(t, lock.Rollback())
		time.Sleep(retryEvery)
		require.NoError(t, s.Save(change))
		require.NoError(t, s.Close())
		require.Equal(t, 5, openFalls(t, open(t, dir, roomy)))
		require.Empty(t, datafile.SetAsideIn(dir))
	})
}
