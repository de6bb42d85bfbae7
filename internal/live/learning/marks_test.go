package learning

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnOldEventCanBeMarkedAgainAndAFailureKeepsItsLesson(t *testing.T) {
	dir := t.TempDir()
	b := start(t, dir, baseModel(), false, "hall")
	b.raise(1, "fall", newPerson(5).do("fall", 40))
	b.raise(2, "walk", newPerson(6).do("walk", 40))
	first, err := b.Mark(t.Context(), 1, false)
	require.NoError(t, err)
	require.NoError(t, os.Remove(b.momentPath(1, true))) // as when later falls have pushed it out

	again, err := b.Mark(t.Context(), 1, false)
	require.NoError(t, err)
	require.Equal(t, first, again)
	right, err := b.Mark(t.Context(), 1, true)
	require.NoError(t, err)
	require.Equal(t, []any{kindRight, first.Windows}, []any{right.Kind, right.Windows})
	require.Len(t, numbered(filepath.Dir(b.lessonPath(0))), 1)

	b = start(t, dir, baseModel(), false, "yard")
	_, err = b.Mark(t.Context(), 1, false)
	require.ErrorIs(t, err, ErrNotFound)
	require.Equal(t, right.ID, start(t, dir, baseModel(), false, "hall").Lessons()[0].ID)
}

func TestOtherEventsPushOutNoFallsWindows(t *testing.T) {
	b := start(t, t.TempDir(), baseModel(), false, "hall")
	b.raise(1, "fall", newPerson(5).do("fall", 40))
	b.raise(2, "walk", newPerson(6).do("walk", 40))
	for event := range int64(keptMoments) {
		require.NoError(t, os.WriteFile(b.momentPath(3+event, false), nil, 0o600))
	}
	b.raise(1000, "walk", newPerson(7).do("walk", 40))
	_, err := b.Mark(t.Context(), 2, true)
	require.ErrorIs(t, err, ErrRefused)
	_, err = b.Mark(t.Context(), 1, false)
	require.NoError(t, err)
}
