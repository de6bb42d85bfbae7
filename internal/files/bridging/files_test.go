package bridging_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"watchd/flow"
	"watchd/internal/files/bridging"
	"watchd/internal/files/labels"
	"watchd/viewbridge"
)

const source = "video,label,start,end,split\nfront.mp4,Kick,0,4,\nfront.mp4,walk,4,8,\nfront.mp4,wave,8,12,test\n"

func read(t *testing.T, source, target string) (*bridging.Files, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"source.csv": source, "target.csv": "video,label,start,end,pair,split\n" + target} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	whole, _ := filepath.Abs("source.csv")
	return bridging.Read([]string{whole}, "target.csv")
}

func TestALongPairedRowIsCutAndLabelledByTime(t *testing.T) {
	files, err := read(t, source, "side.mp4,,0,12,./front.mp4,\nother.mp4,KICK,0,2,,\nheld.mp4,walk,0,2,,test\n")
	if err != nil {
		t.Fatal(err)
	}
	var spans []labels.Span
	for _, row := range files.Rows() {
		span := labels.Span{Row: row}
		for at := row.Start; at < row.End; at += flow.Step {
			span.Sightings = append(span.Sightings, labels.Sighting{Time: at + labels.Lag})
		}
		spans = append(spans, span)
	}
	task, examples := files.Task(spans)
	var carried, given []string
	for _, p := range task.Sources[0].Pairs {
		carried = append(carried, p.Label)
	}
	for _, c := range task.Target {
		given = append(given, c.Label)
	}
	// The label of a test row is not carried.
	if !slices.Equal(carried, []string{"Kick", "walk", ""}) || !slices.Equal(given, []string{"", "", "", "Kick"}) || len(examples) != int(8*time.Second/flow.Step) {
		t.Errorf("carried %q, given %q, and %d examples", carried, given, len(examples))
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	for want, files := range map[string][2]string{
		`target.csv:3: no source has the label "wave"; use one of Kick, walk`: {source, "a.mp4,,,,,\nb.mp4,wave,,,,\n"},
		"target.csv:2: the pair is the row's own video":                       {source, "a.mp4,,,,a.mp4,\n"},
		"source.csv: a source needs rows of two or more labels":               {"video,label\na.mp4,walk\n", ""},
	} {
		if _, err := read(t, files[0], files[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPairMustBelongToOneOfSeveralSources(t *testing.T) {
	if _, err := read(t, source, "side.mp4,,,,back.mp4,\n"); err != nil {
		t.Fatal(err)
	}
	if _, err := bridging.Read([]string{"source.csv", "source.csv"}, "target.csv"); err == nil || !strings.Contains(err.Error(), "target.csv:2: no source has a labelled row") {
		t.Error(err)
	}
}

func TestTheReportSaysWhatEachPartAdded(t *testing.T) {
	var out strings.Builder
	parts := []viewbridge.Part{{Name: "own model", Reverse: 0.7, Score: 0.7}, {Name: "virtual views", Reverse: 0.825, Score: 0.825, Chosen: true}}
	err := bridging.Report(&out, "unlabelled", &viewbridge.Bridge{Parts: parts})
	if got := strings.Join(strings.Fields(out.String()), " "); err != nil || !strings.HasSuffix(got, "virtual views - 82.5 82.5 +12.5 chosen") {
		t.Error(got, err)
	}
}
