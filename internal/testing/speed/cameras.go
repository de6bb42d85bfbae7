package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"watchd/adapt"
	"watchd/flow"
	"watchd/internal/live/learning"
	"watchd/internal/scene"
	"watchd/recognize"
)

const manyCameras = 16

// measureCameras runs one camera beside many: as new, and with all that they can keep for adapting.
func measureCameras(b *bench) error {
	clip, err := b.walker()
	if err != nil {
		return err
	}
	full, err := fullSample()
	if err != nil {
		return err
	}
	for i, sample := range [][]byte{nil, full} {
		f, err := b.median(func(b *bench) (figures, error) { return b.oneBesideMany(clip, sample) })
		if err != nil {
			return err
		}
		state := [...]string{"new: ", "full sample: "}[i]
		note(state+"16 cameras, % of a core", f["many"])
		note(state+"people in each", f["people"]/manyCameras)
		b.atLeast(state+"frames analysed a second in each", f["rate"]/manyCameras, 12)
		b.atMost(state+"frames dropped", f["dropped"], 0)
		note(state+"of those, while warming up", f["dropped early"])
		note(state+"one camera, MB", f["one MB"])
		b.atMost(state+"each added camera, MB", (f["many MB"]-f["one MB"])/(manyCameras-1), 20)
		note(state+"each added camera at the peak, MB", (f["many peak"]-f["one peak"])/(manyCameras-1))
	}
	return nil
}

func (b *bench) oneBesideMany(clip string, sample []byte) (figures, error) {
	url, err := b.serve(clip)
	if err != nil {
		return nil, err
	}
	one, err := b.startCameras("one", 1, url, sample)
	if err != nil {
		return nil, err
	}
	many, err := b.startCameras("many", manyCameras, url, sample)
	if err != nil {
		return nil, err
	}
	var w work
	f, err := b.watch(map[string]*process{"one": one.process, "many": many.process}, func() error { return w.look(many) })
	if err == nil {
		w.addTo(f)
	}
	return f, err
}

func (b *bench) startCameras(name string, cameras int, url string, sample []byte) (*daemon, error) {
	text := "cameras:\n"
	for i := range cameras {
		camera := fmt.Sprint("camera", i)
		text += fmt.Sprintf("  %s:\n    source: %s\n", camera, url)
		if sample == nil {
			continue
		}
		folder := filepath.Join(b.scratch, name, learning.Folder, "cameras", camera)
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(folder, "memory"), sample, 0o600); err != nil {
			return nil, err
		}
	}
	config, err := b.write(name+".yaml", text)
	if err != nil {
		return nil, err
	}
	return b.startDaemon(name, "--config", config)
}

// walker films a figure who never stops walking, encoded as a camera would at 360p.
func (b *bench) walker() (string, error) {
	s := scene.New()
	s.Add(-1.5, 0, 90).WalkTo(1.5, 0).WalkTo(-1.5, 0).WalkTo(1.5, 0).WalkTo(-1.5, 0)
	drawn, clip := filepath.Join(b.scratch, "drawn.mp4"), filepath.Join(b.scratch, "walker.mp4")
	if _, err := scene.Film(drawn, s.View(0, 640, 360), s.Seconds(), 25); err != nil {
		return "", err
	}
	out, err := exec.CommandContext(b.ctx, "ffmpeg", "-v", "error", "-i", drawn, "-preset", "faster", "-bf", "0", "-g", "50", "-b:v", "700k", clip).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("ffmpeg: %w: %s", err, out)
	}
	return clip, nil
}

// fullSample returns the file of a camera that has seen so much of every action that it keeps no more, and is due to adapt.
func fullSample() ([]byte, error) {
	const visits, rows = 3000, 45
	model, err := recognize.Default()
	if err != nil {
		return nil, err
	}
	learner, references, random := adapt.New(model), model.References(), rand.New(rand.NewPCG(1, 1))
	for visit := range visits {
		w := references[random.IntN(len(references))].Window.Clone()
		for j, scale := range model.Scale {
			style := float32(random.NormFloat64()) / 4 / scale
			for _, row := range w {
				row[j] += style
			}
		}
		for range rows - flow.T + 1 {
			learner.Add(visit, &w, 1)
			w = flow.Window(slices.Concat(w[1:], w[:1]))
		}
		learner.End(visit)
	}
	var file bytes.Buffer
	err = learner.Write(&file)
	fmt.Println("  each camera's full sample holds", len(learner.Sample()), "stretches")
	return file.Bytes(), err
}
