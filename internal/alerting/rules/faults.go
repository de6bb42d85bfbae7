package rules

import (
	"hash/crc32"
	"image"
	"slices"
	"time"

	"watchd/capture"
	"watchd/internal/config"
)

const (
	// The picture is judged by a grid of cells, each the mean of cellSamples×cellSamples pixels.
	gridWidth, gridHeight, cellSamples = 64, 36, 2
	lookEvery                          = time.Second
	// dim is the mean luma below which a blank picture is an unlit room, whatever the camera's gain makes of it.
	dim = 60
	// edge is how far a cell must stand out from its neighbours, as a share of the mean luma, to be detail.
	// Noise, averaged over a cell, stays below it, and so does the shading of a cloth or a hand.
	edge = 0.05
	// A picture is blank with less detail than blankShare of its cells, which leaves room for a clock
	// drawn by the camera, and less than lostShare of what is usual for it.
	blankShare, lostShare = 0.05, 0.25
	// leastDetail stands in for the usual on a camera that was covered from the start.
	leastDetail = 0.02
	// recovery is how long a camera must be well for a fault to end.
	recovery = 3 * time.Second
	// An opaque cover and an unlit room give the same picture. But a camera that has seen for wholeDay,
	// by infrared or a night light, has no dark nights, so darkness there is a fault. Darkness that lasts
	// for nightfall starts the count again, so a room that is dark each night never raises it.
	wholeDay, nightfall = 24 * time.Hour, 5 * time.Minute
)

// picture keeps a camera's picture under watch for faults.
type picture struct {
	looked      bool
	next        time.Duration
	decoded     bool // a frame has been decoded since the last look
	usualDetail float64
	sighted     time.Duration // how long it has seen since its last night
	blinded     bool          // it had seen for wholeDay when fault last changed
	fault       string        // covered, dark, frozen or empty
	since       time.Duration // when fault last changed
	// recent holds the last different pictures' checksums. A frozen picture that is encoded anew
	// takes turns among a few, while a live sensor's noise never repeats.
	recent [4]uint32
}

func (p *picture) look(frame *capture.Frame, now time.Duration) {
	if p.decoded = p.decoded || !frame.Repeated; now < p.next {
		return
	}
	if p.looked && p.fault != config.Dark {
		p.sighted += min(now-p.next+lookEvery, nightfall)
	} else if p.looked && now-p.since >= nightfall {
		p.sighted = 0
	}
	p.next = now + lookEvery
	cells, sum := sample(frame.Image)
	mean, detail := measure(&cells)
	repeated := slices.Contains(p.recent[:], sum)
	if !repeated {
		copy(p.recent[1:], p.recent[:])
		p.recent[0] = sum
	}
	if !p.decoded { // an idle camera's held picture says nothing new
		repeated = p.fault == config.Frozen
	}
	p.decoded = false
	blank := detail < blankShare && detail <= lostShare*max(p.usualDetail, leastDetail)
	fault := ""
	switch {
	case blank && mean < dim:
		fault = config.Dark
	case blank:
		fault = config.Covered
	case repeated && mean >= dim: // in the dark, an encoder drops the noise
		fault = config.Frozen
	}
	if !blank && mean >= dim {
		const memory = 600 // looks
		p.usualDetail = max(detail, p.usualDetail*(1-1.0/memory))
	}
	if fault != p.fault || !p.looked {
		p.fault, p.since, p.looked, p.blinded = fault, now, true, p.sighted >= wholeDay
	}
}

func sample(img *image.YCbCr) (cells [gridHeight][gridWidth]float64, sum uint32) {
	const across, down = gridWidth * cellSamples, gridHeight * cellSamples
	size := img.Rect.Size()
	samples := make([]byte, across)
	for y := range down {
		row := img.Y[(2*y+1)*size.Y/(2*down)*img.YStride:]
		for x := range samples {
			samples[x] = row[(2*x+1)*size.X/(2*across)]
			cells[y/cellSamples][x/cellSamples] += float64(samples[x]) / (cellSamples * cellSamples)
		}
		sum = crc32.Update(sum, crc32.IEEETable, samples)
	}
	return cells, sum
}

// measure returns the mean luma, and the share of cells that stand out from their neighbours.
func measure(cells *[gridHeight][gridWidth]float64) (mean, detail float64) {
	for y := range cells {
		for _, c := range cells[y] {
			mean += c / (gridWidth * gridHeight)
		}
	}
	least := edge * max(mean, dim)
	for y := 1; y < gridHeight-1; y++ {
		for x := 1; x < gridWidth-1; x++ {
			across, down := cells[y][x]-(cells[y][x-1]+cells[y][x+1])/2, cells[y][x]-(cells[y-1][x]+cells[y+1][x])/2
			if max(across, -across, down, -down) > least {
				detail += 1.0 / ((gridWidth - 2) * (gridHeight - 2))
			}
		}
	}
	return mean, detail
}

func (e *Engine) judgeFault(rule *check) {
	faulty, since, until := !e.online, e.since, e.now.At
	if rule.When != config.Offline {
		if !e.picture.looked {
			return
		}
		// Only pictures count, not ticks: nothing is known of a picture that was not decoded.
		faulty, since, until = e.picture.fault == rule.When, e.picture.since, e.picture.next-lookEvery
		faulty = faulty || rule.When == config.Covered && e.unexpectedlyDark()
		if rule.incident != 0 && e.picture.fault != "" && e.picture.fault != config.Frozen {
			return // a covered lens is not mended by nightfall
		}
	}
	switch lasted := until - since; {
	case faulty && lasted >= rule.hold:
		e.open(rule, lasted)
	case !faulty && lasted >= recovery:
		e.end(rule, Recovered)
	}
}

// unexpectedlyDark reports darkness on a camera that has no dark nights, unless a rule for dark says what to do then.
func (e *Engine) unexpectedlyDark() bool {
	return e.picture.fault == config.Dark && e.picture.blinded && !slices.ContainsFunc(e.checks, func(rule *check) bool { return rule.When == config.Dark })
}
