package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/internal/config"
	"watchd/internal/scene"
	"watchd/internal/testing/testcam"
)

const root = "../../.."

// manual returns each page's text by its path.
func manual(t *testing.T) map[string]string {
	top, _ := filepath.Glob(root + "/*.md")
	docs, _ := filepath.Glob(root + "/docs/*.md")
	pages := map[string]string{}
	for _, path := range slices.Concat(top, docs) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		pages[path] = string(text)
	}
	require.Greater(t, len(pages), 10)
	return pages
}

// examples returns the fenced blocks of one language.
func examples(page, language string) (blocks []string) {
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, m[1])
	}
	return blocks
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, punctuation := manual(t), regexp.MustCompile(`[^\pL\pN _-]`)
	for path, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			_, err := os.Stat(target)
			anchors := []string{""}
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(pages[target], -1) {
				anchors = append(anchors, strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(heading[1], "")), " ", "-"))
			}
			assert.True(t, err == nil && slices.Contains(anchors, link[2]), "%s: %s", path, link[0])
		}
	}
}

func TestTheManualsYAMLLoads(t *testing.T) {
	t.Setenv("secret", "rtsp://192.0.2.10/from-the-environment")
	folder := t.TempDir()
	t.Setenv("CREDENTIALS_DIRECTORY", folder)
	secret := regexp.MustCompile(`\{(env|file|credential): [^}]*\}`)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "secret"), []byte("https://example.org/from-a-file\n"), 0o600))
	loaded := 0
	for path, text := range manual(t) {
		for _, example := range examples(text, "yaml") {
			switch {
			case strings.HasPrefix(example, "scrape_configs:"):
				continue // for Prometheus
			case strings.HasPrefix(example, "    "):
				example = "cameras:\n  hall:\n" + example
			case !regexp.MustCompile(`(?m)^cameras:`).MatchString(example):
				example += "cameras: {hall: {source: hall.mp4}, shop: {source: shop.mp4}}\n"
			}
			_, err := config.Parse(filepath.Join(folder, "config.yaml"), []byte(secret.ReplaceAllString(example, "{$1: secret}")))
			assert.NoError(t, err, "%s:\n%s", path, example)
			loaded++
		}
	}
	require.Greater(t, loaded, 10)
}

// shell stands in for the reader's. Commands that would change the machine, or that other checks
// run, do nothing here, and `watchd run` is stopped once it has printed its link.
const shell = `set -euo pipefail
sudo() { "$@"; }
for elsewhere in apt sudoedit systemctl docker micromamba go git cd training/rebuild; do eval "$elsewhere() { :; }"; done
make() { command make --directory "$CHECKOUT" --dry-run "$@" >/dev/null; }
curl() { command curl --fail --silent --show-error --noproxy '*' "$@"; }
rsync() { command rsync "${@/#watchd:watchd/$(id -un)}"; }
watchd() {
	case $1 in
	run)
		coproc { exec "$WATCHD" "$@" --listen 127.0.0.1:0 --state "$(mktemp -d -p .)"; }
		read -r link <&"${COPROC[0]}"
		kill "$COPROC_PID"
		[[ $link == *signin* ]] ;;
	discover) "$WATCHD" "$@" --help ;; # a search would leave this machine
	status) "$WATCHD" "$@" || [[ $? == 2 ]] ;; # a loaded machine is a fault
	*) "$WATCHD" "$@" <<<password ;;
	esac
}
bin/watchd() { watchd "$@"; }
`

// readersFiles fills a folder with what the manual's commands name.
func readersFiles(t *testing.T, folder string) string {
	room := scene.New()
	room.Add(-1.5, 0.5, 90).WalkTo(1, 0.5).Face(180).Wave(3)
	video := filepath.Join(folder, "hall.mp4")
	_, err := scene.Film(video, room.View(0, 320, 180), room.Seconds(), 12.5)
	require.NoError(t, err)
	rows, target := "video,label,start,end,split\n", "video,label,start,end\n"
	for i, name := range []string{"night.mp4", "hall/a.mp4", "stairs/a.mp4", "till/a.mp4", "recordings/a.mp4", "clips/a.mp4"} {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.Link(video, path))
		rows += fmt.Sprintf("%[1]s,walk,0.5,2,%[2]s\n%[1]s,wave,%.1[3]f,,%[2]s\n", path, []string{"test", "train"}[min(i, 1)], room.Seconds()-2.5)
		target += path + ",,0.5,2\n"
	}
	for name, text := range map[string]string{"clips/labels.csv": rows, "front.csv": rows, "side.csv": target} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return video
}

func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	video := readersFiles(t, folder)
	camera := testcam.Start(t, testcam.Options{Clip: testcam.Load(t, video)})
	state := t.TempDir()
	d := start(t, fmt.Sprintf("state_dir: %s\ncameras: {hall: {source: '%s'}, bedroom: {source: '%[2]s'}}\n", state, camera.URL()), "--state", state)
	d.await("hall", "video", online)
	require.NoError(t, os.Symlink(d.config, filepath.Join(folder, "config.yaml")))
	for _, name := range []string{"etc", "backup", "restored"} {
		require.NoError(t, os.Mkdir(filepath.Join(folder, name), 0o700))
	}
	program, _ := build()
	checkout, _ := filepath.Abs(root)
	here := strings.NewReplacer("/var/lib/watchd", state, "/etc/watchd", folder+"/etc", "/mnt/backup", folder+"/backup", "http://127.0.0.1:8470", d.url)
	address := regexp.MustCompile(`rtsp://\S+`)

	ran := 0
	for path, text := range manual(t) {
		scripts := examples(text, "sh")
		for _, session := range examples(text, "console") {
			for _, typed := range regexp.MustCompile(`(?m)^\$ (.*)`).FindAllStringSubmatch(session, -1) {
				scripts = append(scripts, typed[1])
			}
		}
		for _, example := range scripts {
			script := address.ReplaceAllLiteralString(here.Replace(example), camera.URL())
			if strings.Contains(script, "systemctl stop") { // the daemon here runs on, so restore elsewhere
				script = strings.ReplaceAll(script, state, folder+"/restored")
			}
			require.NotRegexp(t, `192\.0\.2\.|example\.org`, strings.ReplaceAll(script, "discover --username admin 192.0.2.10", ""), path)
			bash := exec.CommandContext(t.Context(), "bash", "-c", shell+script)
			bash.Dir, bash.Env = folder, append(bash.Environ(), "WATCHD="+program, "CHECKOUT="+checkout, "TOKEN="+d.token)
			output, err := bash.CombinedOutput()
			assert.NoError(t, err, "%s:\n%s\n%s", path, example, output[max(0, len(output)-2000):])
			ran++
		}
	}
	require.Greater(t, ran, 15)
}
