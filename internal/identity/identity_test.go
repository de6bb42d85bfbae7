package identity_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/internal/config"
	"watchd/internal/datafile"
	"watchd/internal/identity"
)

// run starts on a folder, as a daemon does, with cameras written as "name=address name=address".
func run(t *testing.T, folder string, used bool, cameras string, change func(*config.Config)) config.Config {
	var cfg config.Config
	for pair := range strings.FieldsSeq(cameras) {
		name, address, _ := strings.Cut(pair, "=")
		cfg.Cameras = append(cfg.Cameras, config.Camera{Name: name, Source: "rtsp://" + address})
	}
	if change != nil {
		change(&cfg)
	}
	r, err := identity.Open(folder, used)
	require.NoError(t, err)
	r.Assign(&cfg)
	r.Adopt(&cfg)
	require.NoError(t, r.Save())
	return cfg
}

func TestACameraKeepsItsIDThroughEdits(t *testing.T) {
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"a new name":                      {[]string{"hall=a", "lobby=a"}, "hall"},
		"a new address":                   {[]string{"hall=a", "hall=b"}, "hall"},
		"one, and then the other":         {[]string{"hall=a", "hall=b", "lobby=b"}, "hall"},
		"both at once":                    {[]string{"hall=a", "lobby=b"}, "lobby"},
		"a new name and password":         {[]string{"hall=me:old@a", "lobby=you:n@w@a"}, "hall"},
		"a new password in the query":     {[]string{"hall=a/?user=me&pwd=old&ch=1", "lobby=a/?user=you&pwd=new&ch=1"}, "hall"},
		"swapped names":                   {[]string{"hall=a yard=b", "yard=a hall=b"}, "hall yard"},
		"swapped channels of a recorder":  {[]string{"x=a/user=me_password=p_q_channel=1 y=a/user=me_password=p_q_channel=2", "x=a/user=me_password=r_channel=2 y=a/user=me_password=r_channel=1"}, "y x"},
		"swapped addresses, one by one":   {[]string{"hall=a yard=b", "hall=b yard=b", "hall=b yard=a"}, "hall yard"},
		"another order":                   {[]string{"hall=a yard=b", "yard=b hall=a"}, "yard hall"},
		"an old name on a new camera":     {[]string{"hall=a", "hall=b lobby=a"}, "hall~2 hall"},
		"and on a third":                  {[]string{"hall=a", "lobby=a hall=b", "lobby=a porch=b hall=c"}, "hall hall~2 hall~3"},
		"a copy on the same source":       {[]string{"hall=a", "copy=a hall=a"}, "copy hall"},
		"one of two on a source":          {[]string{"left=a right=a", "door=a left=a"}, "right left"},
		"both on a source":                {[]string{"left=a right=a", "bed=a door=a"}, "left right"},
		"back under another name":         {[]string{"hall=a yard=b", "yard=b", "yard=b lobby=a"}, "yard hall"},
		"back at another address":         {[]string{"hall=a", "", "hall=b"}, "hall"},
		"the address of a removed camera": {[]string{"hall=a yard=b", "hall=a", "hall=b"}, "hall"},
		"the name of a removed camera":    {[]string{"hall=a yard=b", "hall=a", "yard=a"}, "hall"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			var cfg config.Config
			for _, edit := range c.edits {
				cfg = run(t, folder, false, edit, nil)
			}
			var ids []string
			for _, camera := range cfg.Cameras {
				ids = append(ids, camera.ID)
				require.Equal(t, camera.Name, cfg.Identity.Names[camera.ID])
			}
			require.Equal(t, c.want, strings.Join(ids, " "))
			require.Equal(t, cfg, run(t, folder, false, c.edits[len(c.edits)-1], nil), "after a restart")
		})
	}
}

func TestOnlyABoxFromBeforeIDsGoesByItsName(t *testing.T) {
	named := func(name string) func(*config.Config) { return func(c *config.Config) { c.Name = name } }
	old, fresh := t.TempDir(), t.TempDir()
	require.Equal(t, "flat", run(t, old, true, "", named("flat")).Identity.Node)
	require.Equal(t, "flat", run(t, old, true, "", named("house")).Identity.Node)

	first := run(t, fresh, false, "", named("pi")).Identity
	require.Equal(t, first, run(t, fresh, true, "", named("house")).Identity)
	twin := run(t, t.TempDir(), false, "", named("pi")).Identity
	require.NotEqual(t, first.Node, twin.Node)
	require.NotEqual(t, first.Box, twin.Box)
}

func TestAFileWithUnsafeIDsIsDamaged(t *testing.T) {
	for _, cameras := range []string{`{"id": "../x"}`, `{"id": "x~/../../y"}`, `{"id": ""}`, `{"id": "a"}, {"id": "a"}`} {
		folder := t.TempDir()
		text := `{"format": 1, "box": "b", "node": "n", "cameras": [` + cameras + `]}`
		require.NoError(t, os.WriteFile(filepath.Join(folder, identity.File), []byte(text), 0o600))
		_, err := identity.Open(folder, true)
		require.ErrorAs(t, err, new(*datafile.DamageError), cameras)
	}
}
