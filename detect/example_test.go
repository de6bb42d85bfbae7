package detect_test

import (
	"fmt"
	"time"

	"watchd/detect"
	"watchd/internal/scene"
)

func ExampleTracker() {
	room := scene.New()
	room.Add(-1, 0, 90).WalkTo(1, 0)
	view := room.View(0, 320, 180)

	tracker, err := detect.NewTracker(detect.Options{})
	if err != nil {
		panic(err)
	}
	defer tracker.Close()
	var picture detect.Picture
	var tracks []detect.Track
	for at := time.Duration(0); at < time.Second; at += 80 * time.Millisecond {
		frame, _ := view.Frame(at.Seconds())
		picture.Set(frame)
		tracks = tracker.Step(&picture, at)
	}
	fmt.Println(len(tracks), "person, with ID", tracks[0].ID)
	// Output: 1 person, with ID 1
}
