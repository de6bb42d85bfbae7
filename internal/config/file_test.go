package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/internal/config"
)

func TestAFileIsReadWholeOrNotAtAllHoweverItIsSaved(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	path := at("c.yaml")
	require.NoError(t, os.WriteFile(path, []byte("first"), 0o600))
	file, err := config.OpenFile(path)
	require.NoError(t, err)
	defer file.Close()
	reads := func(want string) {
		t.Helper()
		text, err := file.Read()
		require.NoError(t, err)
		require.Equal(t, want, string(text))
	}
	slowly := func(name string) {
		t.Helper()
		writer, err := os.Create(name)
		require.NoError(t, err)
		for _, half := range []string{"one ", "two"} {
			_, err = writer.WriteString(half)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(at("neighbour"), []byte("x"), 0o600))
			for range 2 {
				_, err = file.Read()
				require.ErrorIs(t, err, config.ErrBeingWritten)
			}
		}
		require.NoError(t, writer.Close())
		reads("one two")
	}
	reads("first")
	slowly(path)

	require.NoError(t, os.Rename(path, at("c.yaml~"))) // as vim does
	_, err = file.Read()
	require.ErrorIs(t, err, os.ErrNotExist)
	slowly(path)

	require.NoError(t, os.WriteFile(at("new"), []byte("renamed"), 0o600))
	require.NoError(t, os.Rename(at("new"), path))
	reads("renamed")

	for range 2 {
		elsewhere := filepath.Join(t.TempDir(), "other.yaml")
		require.NoError(t, os.WriteFile(elsewhere, []byte(elsewhere), 0o600))
		require.NoError(t, os.Symlink(elsewhere, at("link")))
		require.NoError(t, os.Rename(at("link"), path))
		reads(elsewhere)
		slowly(elsewhere)
	}
}
