package main

import (
	"bytes"
	"context"
	"fmt"
	"hash/fnv"
	"image"
	"image/jpeg"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/files/batch"
	"watchd/internal/files/labels"
	"watchd/watch"
)

// record plays variants of every train clip through the real detector and tracker, and writes their rows.
func record(ctx context.Context, data, corrections, work string) error {
	rooms, err := readRooms(filepath.Join(data, "people", "images", "houses*.jpg"))
	if err != nil {
		return err
	}
	for _, s := range sets {
		from := data
		if s.name == "generated" {
			from = work
		}
		videos, err := s.trainRows(from, corrections)
		if err != nil {
			return err
		}
		out, err := createTable(filepath.Join(work, s.name))
		if err != nil {
			return err
		}
		err = batch.InOrder(ctx, len(videos), 1, func(_ context.Context, i int, emit func([]row)) error {
			c, err := s.load(videos[i])
			for variant := 0; variant < s.variants && err == nil; variant++ {
				var rows []row
				rows, err = c.record(variant, rooms)
				emit(rows)
			}
			return err
		}, func(_ int, rows []row) error { return out.write(rows) })
		if err != nil {
			return err
		}
		if err := out.close(); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "%s: %d clips, %d rows\n", s.name, len(videos), out.rows)
	}
	return nil
}

func readRooms(pattern string) (rooms []*image.YCbCr, err error) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		picture, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if room, ok := picture.(*image.YCbCr); ok {
			rooms = append(rooms, room)
		}
	}
	if len(rooms) == 0 {
		return nil, fmt.Errorf("%s: no pictures of rooms", pattern)
	}
	return rooms, nil
}

// record returns the rows of one variant, track by track. Variant 0 of a set that has several is the clip as it is.
func (c *clip) record(variant int, rooms []*image.YCbCr) ([]row, error) {
	seed := fnv.New64()
	fmt.Fprint(seed, c.name())
	d := dice{rand.New(rand.NewPCG(seed.Sum64(), uint64(variant)))}
	plain := variant == 0 && c.variants > 1
	t, lens, costume := newTiming(c, d, plain), newLens(c.at(0).Rect.Size(), d), newCostume(rooms[d.IntN(len(rooms))], d)
	defer lens.close()
	finder, err := watch.Detector(detect.Options{SecondLook: "off"})
	if err != nil {
		return nil, err
	}
	if !plain {
		finder = &jittery{Finder: finder, dice: d, amount: d.in(0, 0.12) * d.in(0, 0.12)}
	}
	p, tracks := watch.New(finder, nil), map[int][]row{}
	defer p.Close()
	for i, moment := range t.moments {
		frame := &capture.Frame{Image: c.at(moment), Number: i + 1, Time: duration(float64(i) / t.rate)}
		if !p.Due(frame.Time) {
			continue
		}
		if c.silhouettes {
			frame.Image = costume.dress(frame.Image)
		}
		if !plain {
			if frame, err = lens.show(frame); err != nil || frame == nil {
				return nil, fmt.Errorf("%s: frame %d did not survive compression: %w", c.name(), i+1, err)
			}
		}
		for _, person := range p.Step(frame).People {
			for k := person.Fresh; k > 0 && person.Window != nil; k-- {
				values := slices.Clone(person.Window[len(person.Window)-k])
				tracks[person.ID] = append(tracks[person.ID], row{Clip: c.name(), Variant: variant, Time: frame.Time, Track: person.Track, values: values})
			}
		}
	}
	return labelled(tracks, t.rows), nil
}

// labelled gives each span's label to its performer's rows, and returns the tracks that got any.
func labelled(tracks map[int][]row, spans []labels.Row) (rows []row) {
	ids, used := slices.Sorted(maps.Keys(tracks)), map[int]bool{}
	for _, span := range spans {
		during := func(r row) bool { return r.Time >= span.Start+labels.Lag && r.Time <= span.End+labels.Lag }
		performer, most := 0, 0.0
		for _, id := range ids {
			var area, fitting float64
			for _, r := range tracks[id] {
				if during(r) {
					area, fitting = area+r.Box.Area(), fitting+r.Box.Area()*suits(span.Label, r.Posture)
				}
			}
			if fitting > most && fitting > 0.15*area {
				performer, most = id, fitting
			}
		}
		for i, r := range tracks[performer] {
			if during(r) {
				tracks[performer][i].Label, tracks[performer][i].Surface, used[performer] = span.Label, span.Columns["surface"], true
			}
		}
	}
	for _, id := range ids {
		if used[id] {
			rows = append(rows, tracks[id]...)
		}
	}
	return rows
}

// suits says how well a posture goes with a label. Size alone would often pick a seated bystander.
func suits(label string, posture [detect.Postures]float32) float64 {
	switch label {
	case "sit":
		return 0.2 + float64(posture[detect.Sitting])
	case "lie":
		return float64(posture[detect.Lying])
	case "sit_down", "get_up", "lie_down":
		return 1
	default:
		return 1 - float64(posture[detect.Sitting])
	}
}

// jittery shakes the tracker's boxes, as a harder room would.
type jittery struct {
	watch.Finder
	dice
	amount float64 // in body sizes
	tracks []detect.Track
}

func (j *jittery) Find(pic *detect.Picture, frame *capture.Frame) []detect.Track {
	j.tracks = append(j.tracks[:0], j.Finder.Find(pic, frame)...)
	for i := range j.tracks {
		box := &j.tracks[i].Box
		size := box.Size()
		for _, v := range []*float64{&box.X, &box.Y, &box.W, &box.H} {
			*v += j.amount * size * j.NormFloat64()
		}
	}
	return j.tracks
}
