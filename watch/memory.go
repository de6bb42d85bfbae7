package watch

import (
	"image"
	"time"

	"watchd/detect"
	"watchd/internal/people"
)

// rememberEvery is how old a running pipeline's Memory may be.
const rememberEvery = time.Minute

// Memory is what a pipeline has learned of its room, for the next one on the same camera to start from.
type Memory struct {
	Room *detect.Room
	// Sleepers are where people were last seen resting, in fractions of the picture.
	Sleepers []detect.Box
	// Excused are where people still lay whose alarms had been dismissed.
	Excused []detect.Box
	// Background is a small grey picture of the empty room. It is as private as the video.
	Background *image.Gray
}

// Memory returns what the pipeline knew within the last minute, or when it was closed. It is nil before the first frame.
func (p *Pipeline) Memory() *Memory { return p.memory.Load() }

// Remember comes before the first frame.
func (p *Pipeline) Remember(memory *Memory) {
	p.monitor.Remember(people.Memory{Room: memory.Room, Sleepers: memory.Sleepers, Excused: memory.Excused})
	if d, detects := p.finder.(detector); detects {
		d.SetBackground(memory.Background)
	}
	p.memory.Store(memory)
}

func (p *Pipeline) remember() {
	d, detects := p.finder.(detector)
	if !detects || p.frame.Area() == 0 {
		return
	}
	known := p.monitor.Memory()
	memory := &Memory{Room: known.Room, Sleepers: known.Sleepers, Excused: known.Excused, Background: d.Background()}
	if earlier := p.Memory(); memory.Background == nil && earlier != nil {
		memory.Background = earlier.Background
	}
	p.memory.Store(memory)
}
