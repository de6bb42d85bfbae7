package adapt_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/adapt"
	"watchd/recognize"
)

func TestStowingChangesNothingThatIsLearned(t *testing.T) {
	base, camera, dir := train(t, actions...), elsewhere(2, "sit", 0.7), t.TempDir()
	plain, stowing := adapt.New(base), adapt.New(base)
	// The later models lack an action, and so move stretches from their places.
	for _, model := range []*recognize.Model{base, base, train(t, actions[1:]...), base} {
		for _, action := range actions[:4] {
			examples := camera.Tracks(12, 40, action)
			show(plain, examples)
			require.NoError(t, show(stowing, examples).Stow(dir))
		}
		require.Equal(t, encode(t, plain), encode(t, stowing))
		require.NoError(t, stowing.Stow(dir))
		plain.Rebase(model)
		stowing.Rebase(model)
		require.NoError(t, stowing.Stow(dir))
		require.Equal(t, plain.Sample(), stowing.Sample())
	}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, files)
}

func TestWhatCannotBeStowedStaysInMemory(t *testing.T) {
	learner := show(adapt.New(train(t, actions...)), elsewhere(2, "sit", 0.7).Tracks(2, 25, actions[:4]...))
	sample := learner.Sample()
	require.Error(t, learner.Stow(filepath.Join(t.TempDir(), "missing")))
	require.Equal(t, sample, learner.Sample())
}
