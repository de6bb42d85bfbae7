package watch_test

import (
	"context"
	"fmt"
	"log"

	"watchd/capture"
	"watchd/watch"
)

func ExampleVideo() {
	for result, err := range watch.Video(context.Background(), "hall.mp4", watch.Options{}) {
		if err != nil {
			fmt.Println(err)
			return
		}
		for _, person := range result.People {
			fmt.Println(result.Time, person.ID, person.State, person.Action)
		}
		for _, event := range result.Events {
			fmt.Println(event.Time, event.Track, event.Action)
		}
	}
	// Output: hall.mp4: no such file or directory
}

func ExampleCamera() {
	source := capture.Source{URL: "rtsp://192.0.2.10/stream", Username: "admin", Password: "secret"}
	for result, err := range watch.Camera(context.Background(), source, watch.Options{}) {
		if err != nil {
			log.Print(err) // it reconnects
			continue
		}
		for _, event := range result.Events {
			fmt.Println(event.Action)
		}
	}
}
