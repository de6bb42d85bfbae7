package e2e

import (
	"bytes"
	"fmt"
	"image"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/scene"
)

const filmRate = 25 // frames a second

// Encodings, as ffmpeg's options.
const (
	// likeACamera can be passed on to a browser as it is.
	likeACamera = "-c:v libx264 -preset superfast -profile:v high -bf 0 -g 25"
	withBFrames = "-c:v libx264 -preset superfast -bf 2 -b_strategy 0 -g 25"
)

// film is a video of one figure who walks to and fro. Each frame bears its number, for probe.js to read.
type film struct {
	path  string
	truth []detect.Box // by frame number
}

func shoot(t testing.TB, width, height int, encoding string) film {
	t.Helper()
	s := scene.New()
	s.Add(-1.5, 0.5, 90).WalkTo(1.5, 0.5).WalkTo(-1.5, 0.5).Face(90)
	view := s.View(0, width, height)
	f := film{path: filepath.Join(t.TempDir(), "film.mp4")}

	args := fmt.Sprintf("-v error -f rawvideo -pix_fmt yuv420p -s %dx%d -r %d -i - %s", width, height, filmRate, encoding)
	ffmpeg := exec.Command("ffmpeg", append(strings.Fields(args), f.path)...)
	var complaints bytes.Buffer
	ffmpeg.Stderr = &complaints
	in, err := ffmpeg.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, ffmpeg.Start())
	for number := range int(s.Seconds() * filmRate) {
		img, truths := view.Frame(float64(number) / filmRate)
		f.truth = append(f.truth, truths[0].Box)
		stamp(img, number)
		for _, plane := range [][]byte{img.Y, img.Cb, img.Cr} {
			_, _ = in.Write(plane) // Wait tells why
		}
	}
	require.NoError(t, in.Close())
	require.NoError(t, ffmpeg.Wait(), &complaints)
	return f
}

func stamp(img *image.YCbCr, number int) {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	for y := height - 6; y < height; y++ {
		for x := range width {
			img.Y[img.YOffset(x, y)] = byte(40 + 150*(number>>(16*x/width)&1))
		}
	}
}

// config names the film as the camera "hall".
func (f film) config() string { return "cameras:\n  hall:\n    source: " + f.path + "\n" }

// converted returns the film in another encoding.
func (f film) converted(t testing.TB, encoding string) film {
	t.Helper()
	path := filepath.Join(t.TempDir(), "converted.mp4")
	out, err := exec.Command("ffmpeg", append(strings.Fields("-v error -i "+f.path+" "+encoding), path)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return film{path: path, truth: f.truth}
}
