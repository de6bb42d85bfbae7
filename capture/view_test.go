package capture_test

import (
	"image"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/alerting/clips"
	"watchd/internal/testing/testcam"
)

// wantUpright checks a frame that shows picture n, which can be read only if it is the right way up and in shape.
func wantUpright(t *testing.T, f *capture.Frame, n int) {
	t.Helper()
	require.Equal(t, image.Pt(width, height), f.Image.Rect.Size())
	require.Equal(t, n, testcam.Number(f))
}

func TestATurnedOrSqueezedPictureComesRightInFilesLiveAndInClips(t *testing.T) {
	t.Parallel()
	source := film(t, 12)
	filtered := func(filter string) string { return convert(t, source, "f.mp4", "-bf 0 -preset ultrafast -vf "+filter) }
	const shape = float64(width) / height
	half := filtered("scale=80:96,setsar=1")
	for name, c := range map[string]struct {
		path string
		view capture.View
		file bool // only the container knows
	}{
		"90":                        {path: filtered("transpose=cclock"), view: capture.View{Rotate: 90}},
		"180":                       {path: filtered("hflip,vflip"), view: capture.View{Rotate: 180}},
		"270":                       {path: filtered("transpose=clock"), view: capture.View{Rotate: 270}},
		"after the header's turn":   {path: turned(t, filtered("hflip,vflip"), 90), view: capture.View{Rotate: 90}, file: true},
		"aspect":                    {path: half, view: capture.View{Aspect: shape}},
		"aspect after a turn":       {path: filtered("scale=80:96,setsar=1,transpose=cclock"), view: capture.View{Rotate: 90, Aspect: shape}},
		"aspect over the header":    {path: filtered("scale=80:96,setsar=3"), view: capture.View{Aspect: shape}},
		"wide pixels in the header": {path: filtered("scale=80:96,setsar=2")},
		"tall pixels in the header": {path: filtered("scale=160:48,setsar=1/2")},
		"pixels in the container":   {path: convert(t, half, "f.mkv", "-c copy -aspect 160:96"), file: true},
	} {
		t.Run(name, func(t *testing.T) {
			video, err := capture.OpenViewed(c.path, c.view)
			must(t, err)
			defer video.Close()
			address := c.path
			if !c.file {
				address = serve(t, testcam.Options{Clip: testcam.Load(t, c.path)}).URL()
			}
			w := watchSource(t, capture.Source{URL: address, View: c.view}, patience)
			var footage clips.Footage
			for n := range 7 {
				frame, err := video.Next()
				must(t, err)
				wantUpright(t, frame, n)
				wantUpright(t, w.frame(), n)
				require.False(t, w.last.Playable, "browsers would show it as it is sent")
				footage.Packets = append(footage.Packets, w.last)
			}
			saved := filepath.Join(t.TempDir(), "clip.mp4")
			_, err = clips.Clip(saved, footage)
			must(t, err)
			require.False(t, clips.Copies(footage))
			frames, _ := read(saved)
			wantUpright(t, &frames[6], 6)

			var idle capture.Decoder
			defer idle.Close()
			wantUpright(t, idle.Alone(footage.Packets[0]), 0)
		})
	}
}

func TestAPictureThatIsAllButInShapeIsPassedOnAsItIs(t *testing.T) {
	t.Parallel()
	nearly := testcam.Load(t, convert(t, film(t, 3), "f.mp4", "-bf 0 -vf setsar=100/99"))
	for _, source := range []capture.Source{
		{URL: serve(t, testcam.Options{Clip: nearly}).URL()},
		{URL: serve(t, testcam.Options{}).URL(), View: capture.View{Aspect: 1.68}},
	} {
		w := watchSource(t, source, patience)
		wantUpright(t, w.frame(), 0)
		require.True(t, w.last.Playable)
	}
}
