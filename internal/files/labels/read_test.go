package labels_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"watchd/internal/files/labels"
)

const clean = "video,label,start,end,split\nin/a.mp4,fall,1.5,62,train\n/b.mp4,Café,,,test\n"

func summary(text string) (string, error) {
	rows, err := labels.Parse("set/labels.csv", []byte(text))
	var out strings.Builder
	for _, r := range rows {
		fmt.Fprintln(&out, r.Video, r.Label, r.Start, r.End == labels.ToEnd || r.End.Seconds() == 62, r.Split())
	}
	return out.String(), err
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	const want = "set/in/a.mp4 fall 1.5s true train\n/b.mp4 Café 0s true test\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	for name, text := range map[string]string{
		"clean":           clean,
		"Excel":           "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old Mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"Unicode text":    utf16,
		"semicolons":      "sep=;\n" + strings.NewReplacer(",", ";", "1.5", "1,500").Replace(clean),
		"decimal comma":   strings.Replace(clean, "1.5", `"1,5"`, 1),
		"title and gaps":  "Ward 3 \"east\",,\n\n,,,,\n" + strings.ReplaceAll(clean, "\n", "\n,,,,\n"),
		"case and spaces": strings.NewReplacer("video,label", "Video , LABEL", "fall", " Fall ", "test", "TEST").Replace(clean),
		"clock times":     strings.NewReplacer("1.5", "00:00:01.5", "62", "0:01:02").Replace(clean),
		"backslashes":     strings.Replace(clean, "in/", `in\`, 1),
		"joined files":    strings.Replace(clean, "/b.mp4", "video,label,start,end,split\n/b.mp4", 1),
		"other order":     "split,note,end,start,label,video\ntrain,x,62,1.5,fall,in/a.mp4\ntest,,,,Café,/b.mp4,,",
	} {
		if got, err := summary(text); got != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestMistakesNameTheirPlace(t *testing.T) {
	const head = "video,label,start,end\n"
	for text, want := range map[string]string{
		"":                                "labels.csv: no line has the headings",
		"video,label\na,caf\xe9":          "labels.csv: not UTF-8",
		"video,label,start (s),end (s)\n": `"start (s)" would be ignored`,
		"video,label,start\n":             "both start and end",
		"video,label,Label\n":             `two columns have the heading "label"`,
		head + "\n,walk,1,2":              "labels.csv:3: the video is empty",
		head + "a,walk,1:30,":             `labels.csv:2: start: "1:30" is not a time`,
		head + "a,walk,0,NaN":             `labels.csv:2: end: "NaN" is not a time`,
		head + "a,walk,-1,2":              "is not a time",
		head + "a,walk,3,2":               "the end, 2, is before the start, 3",
		head + `a,walk,"1,234",`:          "could mean 1.234 or 1234",
		head + "a,walk,1,5,2,5":           `"2" has no heading`,
		head + "a,\"x\ny\",1,2":           "must be one line",
		head + "a,\"walk,1,2\nb,sit,1,2":  "line 2",
	} {
		if _, err := summary(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestOnlyLabelledRowsOutsideTheTestSplitAreTrainedOn(t *testing.T) {
	rows, err := labels.Parse("l.csv", []byte("video,label,split\na,Kick,\nb,,train\nc,kick, Test.\ne,kick,ｔｅｓｔ\nd,KICK,val\n"))
	if rows = labels.ForTraining(rows); err != nil || len(rows) != 2 || rows[1].Video != "d" || rows[1].Label != "Kick" {
		t.Errorf("got %+v, %v", rows, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Fuzz(func(t *testing.T, data []byte) {
		rows, _ := labels.Parse("l.csv", data)
		for _, r := range rows {
			if r.Video == "" || r.Start < 0 || r.End < r.Start {
				t.Errorf("accepted %+v", r)
			}
		}
	})
}

func TestLabelsThatLookAlikeAreOneLabel(t *testing.T) {
	rows, err := labels.Parse("l.csv", []byte("video,label\na,Caf\u00e9\nb,cafe\u0301\n"))
	if err != nil || rows[0].Label != rows[1].Label {
		t.Errorf("got %+v, %v", rows, err)
	}
}
