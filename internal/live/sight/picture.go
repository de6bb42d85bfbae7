package sight

import (
	"slices"
	"time"

	"watchd/capture"
)

const (
	// dim is the mean luma below which a blank picture is an unlit room, whatever the camera's gain makes of it.
	dim = 60
	// Falls are missed in a dim room that spans less than dimContrast grey levels. A lit room may be
	// plainer than that and still show a person, but not as plain as litContrast.
	dimContrast, litContrast = 20, 8
	// hysteresis widens a threshold that has been crossed, so that dusk does not flicker.
	hysteresis = 1.2
	// A picture is blank with less detail than blankShare of its cells, which leaves room for a clock
	// drawn by the camera, and less than lostShare of what is usual for it.
	blankShare, lostShare = 0.05, 0.25
	// leastDetail stands in for the usual on a camera that was covered from the start.
	leastDetail = 0.02
	// detailMemory is for how many looks the usual detail is remembered.
	detailMemory = 600

	// A thrifty encoder repeats a still picture exactly, but only until its next key frame. So a picture is
	// frozen once it has outlasted frozenKeys of them and frozenAfter, or else the longest wait for one.
	frozenKeys, frozenAfter, longestKeyInterval = 3, 10 * time.Second, 2 * time.Minute
	// It thaws when a cell changes by visibleChange grey levels, or after thawAfter new pictures. Fewer may be
	// frames that were not decoded while the camera idled.
	visibleChange, thawAfter = 6, 16
)

// picture tells whether a camera's picture is covered, dark or frozen.
type picture struct {
	grid        grid
	contrast    float32
	usualDetail float32
	fault       Cause // Covered, Dark or empty

	// recent holds the last different pictures' checksums. A frozen picture that is encoded anew takes
	// turns among those of one key frame interval, while a live sensor's noise never repeats.
	recent      [64]uint32
	frozen      bool
	novelties   int // new pictures since it froze
	repeats     bool
	changed     time.Duration // when the last new picture came
	changedKeys int64         // and how many key frames had come by then
}

// look judges a frame. Unless one has been decoded since the last look, it is an idle camera's held picture.
func (p *picture) look(frame *capture.Frame, decoded bool, keys int64, now time.Duration) {
	before := p.grid
	sum := p.grid.sample(frame.Image)
	mean, contrast := p.grid.levels()
	detail := p.grid.detail(mean)
	enough, lit := float32(dimContrast), float32(dim)
	if p.fault == Dark {
		enough, lit = enough*hysteresis, lit*hysteresis
	}
	blank := contrast < litContrast || contrast < enough && mean < lit || detail < blankShare && detail <= lostShare*max(p.usualDetail, leastDetail)
	switch p.contrast, p.fault = contrast, ""; {
	case blank && mean < lit:
		p.fault = Dark
	case blank:
		p.fault = Covered
	case mean >= dim:
		p.usualDetail = max(detail, p.usualDetail*(1-1.0/detailMemory))
	}

	known := slices.Contains(p.recent[:], sum)
	if !known {
		copy(p.recent[1:], p.recent[:])
		p.recent[0] = sum
		p.novelties++
	}
	if decoded {
		same := (known || p.frozen && p.novelties < thawAfter) && !p.grid.differs(&before, visibleChange)
		p.repeats = same && !blank && mean >= dim // in the dark, an encoder drops the noise
	}
	if !p.repeats {
		p.changed, p.changedKeys = now, keys
	}
	p.frozen = now-p.changed >= longestKeyInterval || now-p.changed >= frozenAfter && keys-p.changedKeys >= frozenKeys
	if !p.frozen {
		p.novelties = 0
	}
}
