package capture_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"watchd/capture"
	"watchd/internal/testing/testcam"
)

func TestDevicesThatAreNotWebcamsAreNamed(t *testing.T) {
	for device, want := range map[string]string{"/dev/video-absent": "is not plugged in", os.DevNull: "is not a webcam"} {
		_, err := check(t, capture.Source{URL: device})
		wantError(t, err, want)
	}
}

// The test runs itself again, with a stand-in for the kernel's driver under the real libavdevice.
func TestAWebcamPlaysAndIsPickedUpAfterBeingUnplugged(t *testing.T) {
	t.Parallel()
	if os.Getenv("WEBCAM_JPEG") == "" {
		driver := filepath.Join(t.TempDir(), "webcam.so")
		picture := save(t, "picture.jpg", testcam.Generate(t, capture.MJPEG, 2, width, height)[1].Data)
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
		again.Env = append(os.Environ(), "LD_PRELOAD="+driver, "WEBCAM_JPEG="+picture)
		for _, command := range []*exec.Cmd{exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-o", driver, "testdata/webcam.c"), again} {
			if out, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
		}
		return
	}
	for device, want := range map[string]string{"/dev/video-busy": "in use by another program", "/dev/video-locked": "video group"} {
		_, err := check(t, capture.Source{URL: device})
		wantError(t, err, want)
	}
	for _, device := range []string{"yuyv", "mjpeg"} {
		t.Run(device, func(t *testing.T) {
			w, last := receive(t, "/dev/video-"+device), time.Duration(-1)
			for n := range 15 {
				f := w.frame()
				if testcam.Number(f) != 1 || f.Image.Rect.Dx() != width || f.Damaged || f.Time <= last {
					t.Fatalf("frame %d shows picture %d at %v, damaged: %v", n, testcam.Number(f), f.Time, f.Damaged)
				}
				last = f.Time
			}
			wantError(t, next(t, w.failures).err, "unplugged")
		})
	}
}
