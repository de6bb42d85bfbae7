package flow

const (
	// limbParts are the bands, then each pair of them: arms, trunk and legs.
	limbParts    = bands + bands/2
	partChannels = 7
	// limbChannels are this row's, then their running means.
	limbChannels = 2 * limbParts * partChannels
	// strideRate is each row's share of those means, which span a stride or two.
	strideRate = 0.06
	// fewCells is the number of moving cells under which a part's channels fade to 0.
	fewCells = 2
)

// limbs describes how each part of the body moves against the whole, wherever it is in the
// box and whichever way the person faces: feet together or apart, one arm or both.
type limbs struct {
	means [limbParts * partChannels]float32
}

// partSums are sums over a part's cells, each weighted by how surely it moves.
type partSums struct{ n, x, xx, u, uu, v, vv float32 }

func (p *partSums) add(o *partSums) {
	p.n, p.x, p.xx = p.n+o.n, p.x+o.x, p.xx+o.xx
	p.u, p.uu, p.v, p.vv = p.u+o.u, p.uu+o.uu, p.v+o.v, p.vv+o.vv
}

// spread returns a quantity's mean and standard deviation, from the sums of it and its square.
func (p *partSums) spread(sum, squares float32) (mean, deviation float32) {
	mean = sum / (p.n + tiny)
	return mean, sqrt(positive(squares-mean*sum) / (p.n + fewCells))
}

func (l *limbs) describe(dst []float32, s *sighting) {
	var parts [limbParts]partSums
	var body partSums
	for row := range grid {
		var line partSums
		for column, x := range offset {
			c := &s.field[row*grid+column]
			w := c.moving * c.moving
			wx, wu, wv := w*x, w*c.u, w*c.v
			line.n, line.x, line.xx = line.n+w, line.x+wx, line.xx+wx*x
			line.u, line.uu, line.v, line.vv = line.u+wu, line.uu+wu*c.u, line.v+wv, line.vv+wv*c.v
		}
		band := row * bands / grid
		parts[band].add(&line)
		parts[bands+band/2].add(&line)
		body.add(&line)
	}
	bodyX, bodyU, bodyV := body.x/(body.n+fewCells), body.u/(body.n+fewCells), body.v/(body.n+fewCells)
	forward := bodyU / (abs(bodyU) + briskSpeed) // toward ±1 as the person travels right or left
	for i, p := range parts {
		x, width := p.spread(p.x, p.xx)
		u, scissor := p.spread(p.u, p.uu)
		v, seesaw := p.spread(p.v, p.vv)
		sure := p.n / (p.n + fewCells)
		*(*[partChannels]float32)(dst[i*partChannels:]) = [...]float32{
			width, sqrt(scissor), sqrt(seesaw), sqrt(sure * abs(u)),
			sure * forward * (x - bodyX), sure * forward * (u - bodyU), sqrt(sure * abs(v-bodyV)),
		}
	}
	remember(l.means[:], dst[:len(l.means)], strideRate, s.rows)
	copy(dst[len(l.means):], l.means[:])
}
