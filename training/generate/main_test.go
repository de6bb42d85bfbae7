package main

import (
	"path/filepath"
	"reflect"
	"testing"

	"watchd/capture"
	"watchd/internal/files/batch"
	"watchd/internal/scene"
)

func TestLabelsCoverOnlyWhatCanBeSeen(t *testing.T) {
	var truths [][]scene.Truth
	add := func(frames int, truth ...scene.Truth) {
		for range frames {
			truths = append(truths, truth)
		}
	}
	add(5)
	add(5, scene.Truth{Action: "walk", Visible: 0.1})
	add(15, scene.Truth{Action: "walk", Visible: 1})
	add(1, scene.Truth{Action: "stand", Visible: 1})
	add(24, scene.Truth{Action: "lie", Visible: 1, OnFurniture: true})
	want := [][]string{
		{"a.mp4", "walk", "0.80", "2.00", "a", "1", "train", ""},
		{"a.mp4", "lie", "2.08", "4.00", "a", "1", "train", "furniture"},
	}
	if got := labels("a", truths); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAClipAndItsBoxesReadBack(t *testing.T) {
	folder := t.TempDir()
	if err := generate(folder, 1, 1); err != nil {
		t.Fatal(err)
	}
	tracks, err := batch.ReadMOTFile(filepath.Join(folder, "scene1_0000.gt.txt"))
	if err != nil {
		t.Fatal(err)
	}
	video, err := capture.Open(filepath.Join(folder, "scene1_0000.mp4"))
	if err != nil {
		t.Fatal(err)
	}
	defer video.Close()
	const number = 50
	var frame *capture.Frame
	for range number {
		if frame, err = video.Next(); err != nil {
			t.Fatal(err)
		}
	}
	size := frame.Image.Rect.Size()
	_, truths := scene.Random(1, 0).View(0, size.X, size.Y).Frame(frame.Time.Seconds())
	if got := tracks[number]; len(got) != 1 || got[0].Box != truths[0].Box {
		t.Errorf("frame %d has boxes %v, want %v", number, got, truths[0].Box)
	}
}
