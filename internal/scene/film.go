package scene

import (
	"errors"
	"math"
	"time"

	"watchd/internal/native/av"
)

// Film records a view as H.264 in MP4, at a rate in frames a second, and returns the truth about
// each frame.
func Film(path string, view *View, seconds, rate float64) ([][]Truth, error) {
	video, err := av.CreateMP4(path)
	if err != nil {
		return nil, err
	}
	truths := make([][]Truth, int(math.Round(seconds*rate)))
	for i := 0; i < len(truths) && err == nil; i++ {
		t := float64(i) / rate
		frame := av.Frame{Time: time.Duration(math.Round(t * float64(time.Second)))}
		frame.Image, truths[i] = view.Frame(t)
		err = video.Write(&frame)
	}
	return truths, errors.Join(err, video.Close())
}
