package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/files/batch"
	"watchd/internal/scene"
	"watchd/recognize"
)

// execute runs a command line, and returns its standard output and error.
func execute(t *testing.T, line string) (stdout, stderr string, err error) {
	var out, errs bytes.Buffer
	root := rootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetOut(&out)
	root.SetErr(&errs)
	err = root.ExecuteContext(t.Context())
	return out.String(), errs.String(), err
}

func mustExecute(t *testing.T, line string) string {
	t.Helper()
	stdout, _, err := execute(t, line)
	if err != nil {
		t.Fatalf("watchd %s: %v", line, err)
	}
	return stdout
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// record writes NAME.mp4 and NAME.gt.txt: 1.6 s of a figure who walks or waves.
func record(t *testing.T, name string, rate float64) {
	t.Helper()
	room := scene.New()
	if strings.HasPrefix(name, "walk") {
		room.Add(-1, 0, 90).WalkTo(2, 0.5)
	} else {
		room.Add(0, 0, 150).Wave(3)
	}
	truth, err := scene.Film(name+".mp4", room.View(0, 192, 108), 1.6, rate)
	if err != nil {
		t.Fatal(err)
	}
	var boxes strings.Builder
	for i, figures := range truth {
		if err := batch.WriteMOT(&boxes, i+1, detect.Track{ID: figures[0].ID, Box: figures[0].Box}); err != nil {
			t.Fatal(err)
		}
	}
	writeFile(t, name+".gt.txt", boxes.String())
}

func TestFileCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	record(t, "walk", 25)
	record(t, "wave", 25)
	record(t, "walk7", 7)
	record(t, "wave30", 30)
	writeFile(t, "labels.csv", "video,label,split\nwalk.mp4,stroll,\nwave.mp4,other,\nwalk7.mp4,stroll,test\nwave30.mp4,other,test\nabsent.mp4,x,test2\n")
	if _, _, err := execute(t, "train --labels labels.csv --boxes file --out m"); err == nil || !strings.Contains(err.Error(), "labels.csv:6: absent.mp4 does not exist") {
		t.Fatalf("a missing video: got %v", err)
	}
	writeFile(t, "labels.csv", "video,label,split\nwalk.mp4,stroll,\nwave.mp4,other,\nwalk7.mp4,stroll,test\nwave30.mp4,other,test\n")
	mustExecute(t, "train --labels labels.csv --boxes file --out m")

	t.Run("eval is right at other frame rates", func(t *testing.T) {
		if out := mustExecute(t, "eval --labels labels.csv --split test --boxes file --model m"); !strings.Contains(out, "100.0% of 2 rows") {
			t.Error(out)
		}
	})
	t.Run("analyze --config uses the camera's own model", func(t *testing.T) {
		writeFile(t, "c.yaml", "cameras: {hall: {source: walk.mp4, model: m}}")
		if out := mustExecute(t, "analyze --config c.yaml --boxes file walk.mp4"); !strings.Contains(out, "stroll") {
			t.Error(out)
		}
	})
	t.Run("analyze prints videos in order, with nothing carried over", testAnalyzeLines)
	t.Run("analyze writes annotated video and tracks", testAnalyzeOutputs)
	t.Run("adapt writes a model by either rule", func(t *testing.T) {
		for rule, want := range map[string]string{"guarded": "unchanged: too little", "published": "adapted"} {
			_, stderr, err := execute(t, "adapt --model m --boxes file --out m2 walk7.mp4 --rule "+rule)
			if _, loadErr := recognize.Load("m2"); err != nil || loadErr != nil || !strings.Contains(stderr, want) {
				t.Errorf("%s: %q, %v, %v", rule, stderr, err, loadErr)
			}
		}
	})
	t.Run("a folder stands for its videos", testFolders)
	t.Run("eval says why a score misleads", func(t *testing.T) {
		writeFile(t, "own.csv", "video,label\nwalk.mp4,Get up\nwave.mp4,Strolling\n")
		if out := mustExecute(t, "eval --labels own.csv --boxes file"); strings.Contains(out, "Get up") || !strings.Contains(out, `no action "Strolling"`) {
			t.Error(out)
		}
		for flags, want := range map[string]bool{"--model m": true, "--model m --split test": false, "": false} {
			if _, stderr, err := execute(t, "eval --labels labels.csv --boxes file "+flags); err != nil || strings.Contains(stderr, "2 of these rows") != want {
				t.Errorf("%s: %q, %v", flags, stderr, err)
			}
		}
	})
	t.Run("a bad or cut-off video spares the rest", testBadVideos)
	t.Run("mistakes name their cause", testFileMistakes)
}

func testAnalyzeLines(t *testing.T) {
	alone, other := mustExecute(t, "analyze --model m --boxes file walk.mp4"), mustExecute(t, "analyze --model m --boxes file wave.mp4")
	if all := mustExecute(t, "analyze --model m --boxes file walk.mp4 wave.mp4 walk.mp4"); all != alone+other+alone {
		t.Errorf("together, the videos give:\n%s", all)
	}
	var line struct {
		Type, Video string
		Frame       int
		T           float64
		Tracks      []struct{ Action string }
	}
	if err := json.Unmarshal([]byte(strings.Split(alone, "\n")[15]), &line); err != nil || fmt.Sprint(line) != "{frame walk.mp4 31 1.2 [{stroll}]}" {
		t.Errorf("got %v, %v", line, err)
	}
}

func testAnalyzeOutputs(t *testing.T) {
	mustExecute(t, "analyze --model m --boxes file --annotate boxed.mp4 --mot tracks walk.mp4")
	truth, _ := batch.ReadMOTFile("walk.gt.txt")
	if tracks, err := batch.ReadMOTFile("tracks/walk.tracks.txt"); err != nil || len(tracks) != 20 || tracks[31][0].Box != truth[31][0].Box {
		t.Errorf("tracks: %v, %v", tracks, err)
	}
	video, err := capture.Open("boxed.mp4")
	if err != nil {
		t.Fatal(err)
	}
	defer video.Close()
	frames := 0
	for _, err := video.Next(); err == nil; _, err = video.Next() {
		frames++
	}
	if frames != len(truth) {
		t.Errorf("%d annotated frames, want %d", frames, len(truth))
	}
}

func testFolders(t *testing.T) {
	video, _ := os.ReadFile("walk7.mp4")
	for _, name := range []string{"week/tue/a.mp4", "week/mon/a.MP4", "week/mon/._a.mp4", "week/.trash/b.mp4", "week/a.annotated.mp4", "week/notes.txt", "papers/notes.txt"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		writeFile(t, name, string(video))
	}
	const analyze = "analyze --model m --boxes frame "
	stdout, stderr, err := execute(t, analyze+"--mot days week/")
	if err != nil || stdout != mustExecute(t, analyze+"week/mon/a.MP4 week/tue/a.mp4") || !strings.Contains(stderr, "2 of the 4 files") {
		t.Errorf("got %q, %v, and:\n%s", stderr, err, stdout)
	}
	if tracks, _ := filepath.Glob("days/*/*"); fmt.Sprint(tracks) != "[days/mon/a.tracks.txt days/tue/a.tracks.txt]" {
		t.Errorf("wrote %v", tracks)
	}
	mustExecute(t, "adapt --model m --boxes frame --out m2 week")
	if _, _, err := execute(t, analyze+"papers"); err == nil || !strings.Contains(err.Error(), "papers: no file in this folder") {
		t.Errorf("a folder without videos: got %v", err)
	}
}

func TestALoopbackLinkSaysHowToOpenItElsewhere(t *testing.T) {
	for link, want := range map[string]string{
		"http://127.0.0.1:8471":   "-L 127.0.0.1:8471:127.0.0.1:8471 ",
		"http://[::1]:8470":       "-L [::1]:8470:[::1]:8470 ",
		"https://192.0.2.7:8470":  "",
		"https://box.local/watch": "",
	} {
		var out bytes.Buffer
		cmd := rootCommand()
		cmd.SetErr(&out)
		if explainLoopback(cmd, link); !strings.Contains(out.String(), want) || want == "" && out.Len() > 0 {
			t.Errorf("%s: %q", link, &out)
		}
	}
}

func testBadVideos(t *testing.T) {
	whole, _ := os.ReadFile("walk.mp4")
	writeFile(t, "cut.mp4", string(whole[:len(whole)*9/10]))
	stdout, stderr, err := execute(t, "analyze --model m --boxes frame cut.mp4")
	if err != nil || strings.Count(stdout, "\n") < 5 || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, "cut.mp4") {
		t.Errorf("cut off: %d lines, %q, %v", strings.Count(stdout, "\n"), stderr, err)
	}
	stdout, stderr, err = execute(t, "analyze --model m --boxes frame absent.mp4 walk.mp4")
	if err == nil || strings.Count(stdout, "\n") != 20 || !strings.Contains(stderr, "absent.mp4") {
		t.Errorf("missing: %d lines, %q, %v", strings.Count(stdout, "\n"), stderr, err)
	}
}

func testFileMistakes(t *testing.T) {
	for line, want := range map[string]string{
		"analyze":                                          "name at least one video",
		"analyze --boxes all walk.mp4":                     "use detect, file or frame",
		"analyze --model labels.csv walk.mp4":              "labels.csv: not a watchd model",
		"analyze --model m --boxes file boxed.mp4":         "boxed.gt.txt",
		"analyze --model m --annotate ./walk.mp4 walk.mp4": "is also an input",
		"analyze --model m --mot walk.gt.txt walk.mp4":     "is also an input",
		"analyze --model m --mot a.txt walk.mp4 wave.mp4":  "would both be written",
		"analyze --model m --mot tracks.csv walk.mp4":      "tracks.csv: name a .txt file",
		"analyze --model m --annotate boxed.avi walk.mp4":  "boxed.avi: name a .mp4 file",
		"train --labels labels.csv --out labels.csv":       "is also an input",
		"train --labels labels.csv --out nowhere/m":        "there is no folder nowhere",
		"eval --model m --labels labels.csv --split spare": `no row has the split "spare"`,
		"adapt --model m --out m walk.mp4":                 "is also an input",
		"train --labels week --out m2":                     "week: is a folder; name the CSV file",
		"adapt --rule best --out m2 walk.mp4":              "use guarded or published",
	} {
		if _, _, err := execute(t, line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("watchd %s: got %v, want %q", line, err, want)
		}
	}
}
