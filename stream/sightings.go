package stream

import (
	"image"
	"time"

	"watchd/capture"
)

const (
	// keptSightings is about five seconds, by which a shown stream may trail the analysed one.
	keptSightings = 64
	// maxLabelAge is how long frames keep the boxes of an earlier one. It is the same in the page.
	maxLabelAge = 500 * time.Millisecond
)

// sightings is a ring of who was in the last analysed frames.
type sightings struct {
	ring [keptSightings]struct {
		time   time.Duration
		size   image.Point
		labels []Label
	}
	count int
}

func (s *sightings) add(frame *capture.Frame, labels []Label) {
	slot := &s.ring[s.count%keptSightings]
	slot.time, slot.size, slot.labels = frame.Time, frame.Image.Rect.Size(), append(slot.labels[:0], labels...)
	s.count++
}

// appendFor appends the labels that belong on a frame, stretched to its size.
func (s *sightings) appendFor(labels []Label, frame *capture.Frame) []Label {
	for n := s.count - 1; n >= max(s.count-keptSightings, 0); n-- {
		seen := &s.ring[n%keptSightings]
		if age := frame.Time - seen.time; age < 0 || age >= maxLabelAge {
			continue
		}
		size := frame.Image.Rect.Size()
		for _, label := range seen.labels {
			label.Box = label.Box.Stretched(float64(size.X)/float64(seen.size.X), float64(size.Y)/float64(seen.size.Y))
			labels = append(labels, label)
		}
		break
	}
	return labels
}
