package config_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/config"
)

const commented = `# Mum's house

cameras:
    room:   # upstairs
        source:   a.mp4

        # drawn in May
        zones: # two of them
            # the big one
            bed: # by the window
                points: # corners
                    - [0, 0]  # top left
                    - [1, 0]
                    - [1, 1]
                # she wanders
                alert: leave # at night
                rest: true # she naps
            chair: {points: [[0, 0], [1, 0], [1, 1]]} # red
        # end of the zones

    # downstairs
    hall:
        source:   b.mp4   # new

# the end
`

var (
	triangle = detect.Polygon{{0, 0}, {1, 0}, {1, 1}}
	moved    = config.Layout{
		Zones: []config.Zone{{Name: "bed", Points: detect.Polygon{{0.1, 0.25}, {1, 0}, {1, 1}}}, {Name: "chair", Points: triangle, Rest: true, Alert: config.Leave}, {Name: "123", Points: triangle, Alert: config.Enter}},
		Lines: []config.Line{{Name: "null", Points: triangle[:2], Alert: config.Cross, In: "down"}},
		Masks: []config.Mask{},
	}
)

// saveLayout replaces all three lists.
func saveLayout(path string, layout config.Layout) error {
	whole := config.Camera{Zones: layout.Zones, Lines: layout.Lines, Masks: layout.Masks}
	return config.Save(path, func(d *config.Draft) error { return d.SetLayout("room", whole.Layout(), "") })
}

// saved returns a file's text after a layout has been saved in it.
func saved(t *testing.T, text string, layout config.Layout) (string, error) {
	path := filepath.Join(t.TempDir(), "c.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	saveErr := saveLayout(path, layout)
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode(), "the file holds passwords")
	if saveErr != nil {
		require.Equal(t, text, string(after))
		return "", saveErr
	}
	cfg, err := config.Parse(path, after)
	require.NoError(t, err)
	want := config.Camera{Zones: layout.Zones, Lines: layout.Lines, Masks: layout.Masks}
	require.Equal(t, want.Layout(), cfg.Cameras[len(cfg.Cameras)-1-strings.Count(text, "downstairs")].Layout())
	return string(after), nil
}

func TestSavingALayoutKeepsEveryCommentOnce(t *testing.T) {
	for _, text := range []string{
		commented,
		strings.ReplaceAll(commented, "\n", "\r\n"),
		"\ufeff---\ncameras:\n  room:\n    source: a.mp4 # one",
		"# one\ncameras:\n  room: {source: a.mp4} # two\n",
		"cameras:\n  room:\n    zones: # one\n    lines: {} # two\n    source: a.mp4\n",
		"cameras:\n  hall: &all\n    source: a.mp4 # one\n  room:\n    <<: *all # two\n",
		"cameras:\n  hall: &all\n    source: a.mp4 # one\n  room: *all\n",
	} {
		for range 2 {
			after, err := saved(t, text, moved)
			require.NoError(t, err, text)
			for _, comment := range regexp.MustCompile(`# [\w ']+`).FindAllString(text, -1) {
				require.Equal(t, 1, strings.Count(after, comment), "%s in\n%s", comment, after)
			}
			text = after
		}
		_, err := saved(t, text, config.Layout{})
		require.NoError(t, err, text)
	}
}

func TestSavingALayoutLeavesOtherLinesAsTheyWere(t *testing.T) {
	after, err := saved(t, commented, moved)
	require.NoError(t, err)
	above, _, _ := strings.Cut(commented, "zones:")
	_, below, _ := strings.Cut(commented, "# red\n")
	require.True(t, strings.HasPrefix(after, above) && strings.HasSuffix(after, below), after)
}

func TestALayoutThatWouldDoHarmIsNotSaved(t *testing.T) {
	_, err := saved(t, bedroom+"rules:\n  a: {when: leave, zones: bed}\n", config.Layout{})
	require.ErrorIs(t, err, config.ErrRefused)
	require.ErrorContains(t, err, `rules.a.zones: there is no zone named "bed"`)
	for _, name := range []string{"<b>x", "=1+1", "a/../b", "#", "", "a\nb"} {
		_, err = saved(t, bedroom, config.Layout{Zones: []config.Zone{{Name: name, Points: triangle}}})
		require.ErrorIs(t, err, config.ErrRefused, name)
	}
	_, err = saved(t, "cameras:\n  room: &all\n    source: a.mp4\n  hall: *all\n", moved)
	require.ErrorContains(t, err, "anchor")
	_, err = saved(t, "\xff\xfe"+strings.Join(strings.Split(bedroom, ""), "\x00")+"\x00", moved)
	require.ErrorContains(t, err, "save it as UTF-8")
}

func FuzzSaveLayout(f *testing.F) {
	f.Add(commented)
	f.Add(bedroom)
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "c.yaml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		if saveLayout(path, moved) == nil {
			_, err := config.Load(path)
			require.NoError(t, err)
		}
	})
}
