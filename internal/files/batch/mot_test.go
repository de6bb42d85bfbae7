package batch_test

import (
	"reflect"
	"strings"
	"testing"

	"watchd/detect"
	"watchd/internal/files/batch"
)

func TestReadTakesWhatWriteWroteAndSkipsIgnoredBoxes(t *testing.T) {
	track := detect.Track{ID: 3, Box: detect.Box{X: -1.5, Y: 2, W: 30, H: 40}}
	var text strings.Builder
	if err := batch.WriteMOT(&text, 7, track); err != nil {
		t.Fatal(err)
	}
	track.Score = 1
	got, err := batch.ReadMOT("a", strings.NewReader("\ufeff"+text.String()+"\r\n7,4,1,1,5,5,0\r\n8 3 -1.5 2 30 40\n9,3,1,1,0,5,1"))
	if want := map[int][]detect.Track{7: {track}, 8: {track}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBadLineIsNamed(t *testing.T) {
	for _, line := range []string{"2,1,3,4,5", "2,1,x,4,5,6", "2,1,NaN,4,5,6", "1,1,0,0,9,9"} {
		if _, err := batch.ReadMOT("a.gt.txt", strings.NewReader("1,1,0,0,5,5\n"+line)); err == nil || !strings.HasPrefix(err.Error(), "a.gt.txt:2: ") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("1,1,0,0,5,5,1\n")
	f.Fuzz(func(t *testing.T, text string) {
		frames, _ := batch.ReadMOT("a", strings.NewReader(text))
		for _, tracks := range frames {
			if !(tracks[0].Box.W > 0 && tracks[0].Box.H > 0) {
				t.Errorf("accepted %v", tracks[0])
			}
		}
	})
}
