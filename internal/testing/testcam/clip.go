package testcam

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"testing"
	"time"

	"watchd/internal/native/av"
)

const (
	// Step is the time between the frames of a generated clip.
	Step = 40 * time.Millisecond
	// KeyInterval is the number of frames from one of its key frames to the next.
	KeyInterval = 10
)

// Picture draws frame n, counted from 0 and below 64: a moving texture, with n in binary along its top.
func Picture(n, width, height int) *av.Frame {
	img := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	for y := range height {
		for x := range width {
			img.Y[y*img.YStride+x] = byte(64 + (x*x+(y+n)*(y+3*n)*7)%128)
			if x < 6*16 && y < 16 {
				img.Y[y*img.YStride+x] = byte(32 + 192*(n>>(x/16)&1))
			}
		}
	}
	for i := range img.Cb {
		img.Cb[i], img.Cr[i] = 110, 150
	}
	return &av.Frame{Image: img, Time: time.Duration(n) * Step}
}

// Number reads back which Picture a decoded frame shows.
func Number(f *av.Frame) (n int) {
	for bit := range 6 {
		n |= int(f.Image.YCbCrAt(16*bit+8, 8).Y>>7) << bit
	}
	return n
}

// Generate returns the first Pictures as H.264 or MJPEG.
func Generate(t testing.TB, codec av.Codec, frames, width, height int) []av.Packet {
	t.Helper()
	video := av.H264Encoder{KeyInterval: KeyInterval}
	defer video.Close()
	clip, format := make([]av.Packet, frames), &av.Format{Codec: codec}
	for n := range clip {
		var err error
		if picture := Picture(n, width, height); codec == av.MJPEG {
			var still bytes.Buffer
			err = jpeg.Encode(&still, picture.Image, nil)
			clip[n] = av.Packet{Format: format, Data: still.Bytes(), Time: picture.Time, Key: true}
		} else {
			clip[n], err = video.Encode(picture, false)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return clip
}

// Load returns the packets of a video file.
func Load(t testing.TB, path string) (clip []av.Packet) {
	t.Helper()
	input, err := av.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	for {
		packet, err := input.Read()
		if errors.Is(err, io.EOF) {
			return clip
		} else if err != nil {
			t.Fatal(err)
		}
		packet.Data = bytes.Clone(packet.Data)
		clip = append(clip, packet)
	}
}
