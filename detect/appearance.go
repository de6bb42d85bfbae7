package detect

import "math"

const bands = 5

// appearance is the mean luma and chroma of a person in bands, from the top of the box down.
type appearance [bands][3]float32

// appearanceOf samples the middle of a box, trusting foreground more than the rest.
func appearanceOf(pic *Picture, back *background, box Box) (a appearance) {
	const across, down, plainWeight = 6, 4, 4
	frame := pic.frame
	for band := range a {
		var total float32
		for n := range across * down {
			x := min(int(box.X+box.W*(0.2+0.6*(float64(n%across)+0.5)/across)), frame.Rect.Dx()-1)
			y := min(int(box.Y+box.H*(float64(band*down+n/across)+0.5)/(bands*down)), frame.Rect.Dy()-1)
			weight := plainWeight + float32(min(back.foreground.GrayAt(x>>back.level, y>>back.level).Y, fullForeground))
			colour := frame.YCbCrAt(frame.Rect.Min.X+x, frame.Rect.Min.Y+y)
			for i, value := range [3]uint8{colour.Y, colour.Cb, colour.Cr} {
				a[band][i] += weight * float32(value)
			}
			total += weight
		}
		for i := range a[band] {
			a[band][i] /= total
		}
	}
	return a
}

// distance is near 0.3 for one person from frame to frame, and over 1 for clearly different clothes.
func (a *appearance) distance(o *appearance) float64 {
	units := [3]float64{60, 16, 16} // chroma varies far less than luma, and light changes it less
	var sum float64
	for band := range a {
		for i, unit := range units {
			sum += math.Abs(float64(a[band][i]-o[band][i])) / unit
		}
	}
	return sum / bands
}

func (a *appearance) blend(o *appearance, share float32) {
	for band := range a {
		blend(a[band][:], o[band][:], share)
	}
}

// blend moves values a share of the way to others.
func blend(values, others []float32, share float32) {
	for i := range values {
		values[i] += share * (others[i] - values[i])
	}
}
