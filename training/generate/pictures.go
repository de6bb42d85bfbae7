package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"

	"watchd/internal/scene"
)

// These labels are sets, as bits. See training/secondlook/pictures.py.
const anyState, anySurface = 15, 127

// generatePictures writes three moments of each scene in the form that training/secondlook reads.
func generatePictures(folder string, seed uint64, scenes int) error {
	if err := os.MkdirAll(filepath.Join(folder, "images"), 0o750); err != nil {
		return err
	}
	var lines bytes.Buffer
	for i := range scenes {
		s := scene.RandomRest(seed, i)
		view := s.View(0, 426, 240+i%2*80)
		for n, share := range []float64{0.1 + 0.1*float64(i/10%4), 0.7, 0.97} {
			name := fmt.Sprintf("scene%d_%04d_%d", seed, i, n)
			frame, truths := view.Frame(share * s.Seconds())
			var picture, labels bytes.Buffer
			path := filepath.Join(folder, "images", name)
			if err := errors.Join(
				jpeg.Encode(&picture, frame, &jpeg.Options{Quality: 92}), png.Encode(&labels, surfaces(view, frame.Rect)),
				os.WriteFile(path+".jpg", picture.Bytes(), 0o600), os.WriteFile(path+".png", labels.Bytes(), 0o600),
				json.NewEncoder(&lines).Encode(map[string]any{"name": name, "people": people(truths)}),
			); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(filepath.Join(folder, "pictures.jsonl"), lines.Bytes(), 0o600)
}

func people(truths []scene.Truth) [][5]float64 {
	rows := [][5]float64{}
	for _, t := range truths {
		states := 1 << t.State
		if t.Visible < leastVisible {
			states = 0
		} else if slices.Contains([]string{"fall", "sit_down", "lie_down", "get_up"}, t.Action) {
			states = anyState
		}
		rows = append(rows, [5]float64{t.Box.X, t.Box.Y, t.Box.X + t.Box.W, t.Box.Y + t.Box.H, float64(states)})
	}
	return rows
}

func surfaces(view *scene.View, area image.Rectangle) *image.Gray {
	labels := image.NewGray(area)
	for i := range labels.Pix {
		surface, hidden := view.Surface(i%area.Dx(), i/area.Dx())
		if labels.Pix[i] = 1 << surface; hidden {
			labels.Pix[i] = anySurface
		}
	}
	return labels
}
