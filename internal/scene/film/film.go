// Package film records a generated scene as a video file.
package film

import (
	"errors"
	"math"
	"time"

	"watchd/internal/av"
	"watchd/internal/scene"
)

// Write records a view as H.264 in MP4, at a rate in frames a second, and returns the truth about
// each frame.
func Write(path string, view *scene.View, seconds, rate float64) ([][]scene.Truth, error) {
	video, err := av.CreateMP4(path)
	if err != nil {
		return nil, err
	}
	truths := make([][]scene.Truth, int(math.Round(seconds*rate)))
	for i := 0; i < len(truths) && err == nil; i++ {
		t := float64(i) / rate
		frame := av.Frame{Time: time.Duration(math.Round(t * float64(time.Second)))}
		frame.Image, truths[i] = view.Frame(t)
		err = video.Write(&frame)
	}
	return truths, errors.Join(err, video.Close())
}
