package flow

const trailChannels = zoneChannels + 8

// trailSpeeds, in body sizes a second, are a sway, a gesture and a kick.
var trailSpeeds = [3]float32{0.05, 0.15, 0.4}

// trail describes the area that has moved in the last seconds: how far an arm or a leg reached.
type trail struct{ peaks [cells]float32 }

func (t *trail) describe(dst []float32, s *sighting) {
	var z zoneSums
	var rows, columns [grid]float32
	slow, middling, fast := trailSpeeds[0]*trailSpeeds[0], trailSpeeds[1]*trailSpeeds[1], trailSpeeds[2]*trailSpeeds[2]
	for y := range grid {
		for x := range grid {
			i := y*grid + x
			c, zone := &s.field[i], &z[zoneOf[i]]
			peak := fade(t.peaks[i], c.moving*c.moving*c.speed)
			t.peaks[i] = peak
			square := peak * peak
			swept := square / (square + middling)
			zone[0] += square / (square + slow)
			zone[1] += swept
			zone[2] += square / (square + fast)
			zone[3] += peak
			rows[y], columns[x] = rows[y]+swept, columns[x]+swept
		}
	}
	z.pool()
	for i, sums := range z {
		dst[4*i], dst[4*i+1], dst[4*i+2], dst[4*i+3] = sqrt(sums[0]/cells), sqrt(sums[1]/cells), sqrt(sums[2]/cells), sqrt(sums[3]/(z.whole()[3]+1))
	}
	top, middle, bottom := extent(&rows)
	left, centre, right := extent(&columns)
	width, height := right-left, bottom-top
	*(*[8]float32)(dst[zoneChannels:]) = [...]float32{top, middle, bottom, height, width, abs(centre - 0.5), max(right-0.5, 0.5-left), width / (width + height)}
}

// extent returns where a profile reaches 5%, 50% and 95% of its sum, from 0 to 1.
func extent(profile *[grid]float32) (low, middle, high float32) {
	const floor = 0.01 // gives an empty profile the whole crop
	var total float32
	for _, v := range profile {
		total += v + floor
	}
	reach := func(share float32) float32 {
		left := share * total
		for i, v := range profile {
			if left <= v+floor {
				return (float32(i) + left/(v+floor)) / grid
			}
			left -= v + floor
		}
		return 1
	}
	return reach(0.05), reach(0.5), reach(0.95)
}
