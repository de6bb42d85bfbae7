// Demo records each camera of the generated demo scene as NAME.mp4 in the folder that it is given.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"watchd/internal/scene"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo FOLDER")
		os.Exit(2)
	}
	demo := scene.Demo()
	for i, camera := range demo.Cameras {
		path := filepath.Join(os.Args[1], camera.Name+".mp4")
		if _, err := scene.Film(path, demo.View(i, 640, 360), scene.DemoSeconds, 25); err != nil {
			fmt.Fprintln(os.Stderr, "demo:", err)
			os.Exit(1)
		}
	}
}
