package detect

import "math"

// Detection is one person in one picture.
type Detection struct {
	Box Box
	// Score is the confidence, from 0 to 1.
	Score float64
}

// Detector finds the people in a whole picture. A Tracker can use one in place of the embedded network.
type Detector interface {
	// Detect appends what it finds. It may list a person several times, and should list doubtful ones too.
	Detect(dst []Detection, pic *Picture) []Detection
}

// custom runs a Detector whenever the tracker wants to look anywhere.
type custom struct {
	Detector
	found []Detection
	seen  []detection
}

func (c *custom) detect(dst []detection, pic *Picture, back *background, views []view) []detection {
	if len(views) == 0 {
		return dst
	}
	c.found = c.Detect(c.found[:0], pic)
	for _, d := range c.found {
		if box := d.Box.Intersect(pic.Bounds()); box.Area() >= 1 && d.Score >= faintestScore {
			// General detectors score lower than the embedded one, on whose scale the tracker works.
			dst = append(dst, detection{box: box, score: math.Pow(min(d.Score, 1), 0.7), custom: true})
		}
	}
	dst = merge(dst)
	for i := range dst[:min(len(dst), MaxTracks)] {
		c.addPosture(&dst[i], pic, back)
	}
	return dst
}

// addPosture asks the embedded network, since the descriptor needs a posture. Where that sees nobody, the box's shape tells.
func (c *custom) addPosture(d *detection, pic *Picture, back *background) {
	d.posture = postureOf(d.box)
	step := d.box.Size() / nominalSize
	c.seen = embedded{}.detect(c.seen[:0], pic, back, []view{viewOf(d.box.Grown(viewMargin*step), step)})
	best := faintestScore
	for _, other := range c.seen {
		if fit := other.score * other.box.IoU(d.box); fit > best {
			best, d.posture = fit, other.posture
		}
	}
}

func postureOf(box Box) (posture [Postures]float32) {
	switch {
	case box.W > box.H:
		posture[Lying] = 1
	case 2*box.W > box.H:
		posture[Sitting] = 1
	default:
		posture[Upright] = 1
	}
	return posture
}
