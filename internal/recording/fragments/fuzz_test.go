package fragments_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/native/av"
	"watchd/internal/recording/fragments"
	"watchd/internal/testing/testcam"
)

func FuzzReader(f *testing.F) {
	var file bytes.Buffer
	sounds := testcam.Beeps(f, av.AAC, 400*time.Millisecond)
	w := fragments.Writer{Out: &file, Sound: sounds[0].Format}
	w.AddSound(sounds[0])
	for _, p := range testcam.Generate(f, av.H264, 12, 16, 16) {
		require.NoError(f, w.Add(p))
	}
	require.NoError(f, w.Finish(0))
	f.Add(file.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := fragments.NewReader(bytes.NewReader(data), int64(len(data)), av.Geometry{})
		if err != nil {
			require.ErrorIs(t, err, fragments.ErrEmpty)
			return
		}
		require.LessOrEqual(t, r.Whole, int64(len(data)))
		for r.GoTo(0); err == nil; {
			_, _, err = r.Next()
		}
	})
}
