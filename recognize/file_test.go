package recognize_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"watchd/flow"
	"watchd/internal/testing/testrows"
	"watchd/recognize"
)

func smallModel(t testing.TB) (*recognize.Model, []byte) {
	m := fit(t, testrows.New(2, 1).Tracks(2, 2, "a", "b"), recognize.Options{Rounds: 2})
	data, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return m, data
}

func TestModelSurvivesItsFile(t *testing.T) {
	m, data := smallModel(t)
	if back, err := recognize.Decode(data); err != nil || !reflect.DeepEqual(m, back) {
		t.Errorf("the model changed: %v", err)
	}
}

func TestDamageIsNeverReadAsAnotherModel(t *testing.T) {
	m, data := smallModel(t)
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 0x10
		if back, err := recognize.Decode(flipped); err == nil && !reflect.DeepEqual(m, back) {
			t.Fatalf("a flipped bit in byte %d went unnoticed", i)
		}
		if _, err := recognize.Decode(data[:i]); err == nil {
			t.Fatalf("a cut at byte %d went unnoticed", i)
		}
	}
}

func TestLoadNamesTheFileAndTheCause(t *testing.T) {
	m, data := smallModel(t)
	stray := m.Clone()
	stray.Learners[0][0].Channel = 2
	strayData, _ := stray.Encode()
	for want, contents := range map[string][]byte{
		"not a watchd model":          []byte("video,label\n"),
		"damaged or cut off":          data[:len(data)/2],
		"has format 2":                bytes.Replace(data, []byte("model 1"), []byte("model 2"), 1),
		"do not agree":                strayData,
		`needs the channels "test/1"`: data,
	} {
		path := filepath.Join(t.TempDir(), "a.model")
		if err := os.WriteFile(path, contents, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := recognize.Load(path); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestModelFromBeforeNewChannelsStillLoads(t *testing.T) {
	examples, path := testrows.New(flow.Channels(), 1).Tracks(2, 2, "a", "b"), filepath.Join(t.TempDir(), "old.model")
	old, err := recognize.Fit(t.Context(), examples, recognize.Options{Descriptor: flow.Groups()[:2], Rounds: 5})
	if err != nil || old.Save(path) != nil {
		t.Fatal(err)
	}
	if m, err := recognize.Load(path); err != nil || len(m.Mean) != 512 || testrows.Accuracy(m, examples) != 1 {
		t.Errorf("the paper's 512 channels alone: %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	_, data := smallModel(f)
	testrows.FuzzInside(f, data, func(data []byte) {
		if m, err := recognize.Decode(data); err == nil {
			testrows.Accuracy(m, m.References())
		}
	})
}
