package detect

import "math"

const bands = 5

// appearance is the mean luma and chroma of a person in bands, from the top of the box down.
type appearance [bands][3]float32

// appearanceOf samples the middle of a box within the frame, trusting foreground more than the rest.
func appearanceOf(pic *Picture, back *background, box Box) (a appearance) {
	const across, down, plainWeight = 6, 4, 4
	frame := pic.frame
	var columns [across]int
	for n := range columns {
		columns[n] = min(int(box.X+box.W*(0.2+0.6*(float64(n)+0.5)/across)), frame.Rect.Dx()-1)
	}
	for band := range a {
		var luma, blue, red, total float32
		for row := range down {
			y := min(int(box.Y+box.H*(float64(band*down+row)+0.5)/(bands*down)), frame.Rect.Dy()-1)
			for _, x := range columns {
				weight := plainWeight + float32(min(back.foreground.GrayAt(x>>back.level, y>>back.level).Y, fullForeground))
				chroma := frame.COffset(frame.Rect.Min.X+x, frame.Rect.Min.Y+y)
				luma, total = luma+weight*float32(frame.Y[y*frame.YStride+x]), total+weight
				blue, red = blue+weight*float32(frame.Cb[chroma]), red+weight*float32(frame.Cr[chroma])
			}
		}
		a[band] = [3]float32{luma / total, blue / total, red / total}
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
