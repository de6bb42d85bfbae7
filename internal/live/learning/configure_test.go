package learning

import (
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/recognize"
)

func TestAnEditChangesOnlyTheCamerasThatItNames(t *testing.T) {
	t.Parallel()
	base := baseModel()
	b := start(t, t.TempDir(), base, false, "hall")
	b.teach("kick", newPerson(3))
	taught := b.using["hall"]
	hall := Settings{Name: "hall", Base: base}
	yard := Settings{Name: "yard", Base: base, Use: func(m *recognize.Model) { b.using["yard"] = m }}
	edit := func(all ...Settings) {
		b.Configure(all)
		b.settle()
	}

	edit(hall, yard)
	require.NotContains(t, b.using["yard"].Classes, "kick")
	yard.Use, yard.Sources = nil, []string{"hall"}
	edit(hall, yard)
	require.Contains(t, b.using["yard"].Classes, "kick")
	require.Same(t, taught, b.using["hall"])

	hall.Base = train(3)
	edit(hall)
	require.Len(t, b.Statuses(), 1)
	require.Equal(t, []string{"start", "lesson", "upgrade"}, b.causes(0))
	require.Contains(t, b.using["hall"].Classes, "kick")
}
