package capture_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"watchd/capture"
)

// greyVideo writes a file of three grey 16×16 frames, ten to the second.
func greyVideo() (path string, remove func()) {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	path = filepath.Join(folder, "grey.y4m")
	frame := fmt.Sprintf("FRAME\n%0384d", 0)
	if err := os.WriteFile(path, []byte("YUV4MPEG2 W16 H16 F10:1\n"+frame+frame+frame), 0o600); err != nil {
		log.Fatal(err)
	}
	return path, func() { _ = os.RemoveAll(folder) }
}

func ExampleOpen() {
	path, remove := greyVideo()
	defer remove()

	video, err := capture.Open(path)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer video.Close()
	for {
		frame, err := video.Next()
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(frame.Number, frame.Time, frame.Image.Rect.Size())
	}
	// Output:
	// 1 0s (16,16)
	// 2 100ms (16,16)
	// 3 200ms (16,16)
	// EOF
}

func ExampleCamera_Run() {
	path, remove := greyVideo()
	defer remove()

	camera, err := capture.NewCamera(capture.Source{URL: path})
	if err != nil {
		fmt.Println(err)
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var decoder capture.Decoder
	defer decoder.Close()
	camera.Run(ctx, capture.Handler{
		// A real program queues the packets, and decodes them on another goroutine.
		Packet: func(packet capture.Packet) {
			if decoder.Send(packet) != nil {
				stop()
			}
			for frame, _ := decoder.Receive(); frame != nil; frame, _ = decoder.Receive() {
				fmt.Println(frame.Time)
				if frame.Number == 4 {
					stop()
				}
			}
		},
		Offline: func(err error, retry time.Duration) { fmt.Printf("%v; trying again in %v\n", err, retry) },
	})
	// Output:
	// 0s
	// 100ms
	// 200ms
	// 300ms
}
