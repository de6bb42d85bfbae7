package av

// resampler changes the rate of sound, well enough for speech. To a higher rate it interpolates.
// To a lower one, each new sample is the mean of the old ones over its own length.
type resampler struct {
	last     float32
	position float64 // in old samples: past the last one when going up, and into the new one when going down
	sum      float64 // of the new sample in the making
}

// append adds the samples at the new rate. A step is the old rate over the new.
func (r *resampler) append(to, from []float32, step float64) []float32 {
	for _, sample := range from {
		switch {
		case step >= 1 && r.position+1 >= step:
			part := max(step-r.position, 0)
			to = append(to, float32((r.sum+part*float64(sample))/step))
			r.sum, r.position = (1-part)*float64(sample), 1-part
		case step >= 1:
			r.sum, r.position = r.sum+float64(sample), r.position+1
		case step > 0:
			for ; r.position < 1; r.position += step {
				to = append(to, r.last+float32(r.position)*(sample-r.last))
			}
			r.position, r.last = r.position-1, sample
		}
	}
	return to
}
