package detect_test

import (
	"image"
	"os"
	"syscall"
	"testing"
	"time"

	"gocv.io/x/gocv"

	"watchd/capture"
	"watchd/detect"
)

func cpuTime(work func()) time.Duration {
	var before, after syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &before)
	work()
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &after)
	return time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}

// BenchmarkBesideFastestDet tracks the people in $WATCHD_BENCH_VIDEO, start-up included, and
// compares the CPU time of each frame with that of one pass of the network in $WATCHD_BENCH_PEER.
func BenchmarkBesideFastestDet(b *testing.B) {
	path, peerPath := os.Getenv("WATCHD_BENCH_VIDEO"), os.Getenv("WATCHD_BENCH_PEER")
	if path == "" || peerPath == "" {
		b.Skip("set WATCHD_BENCH_VIDEO, and WATCHD_BENCH_PEER to FastestDet.onnx")
	}
	peer, picture := gocv.ReadNetFromONNX(peerPath), gocv.NewMatWithSize(352, 352, gocv.MatTypeCV8UC3)
	defer peer.Close()
	defer picture.Close()
	input := gocv.BlobFromImage(picture, 1.0/255, image.Pt(352, 352), gocv.Scalar{}, false, false)
	defer input.Close()
	pass := func() {
		peer.SetInput(input, "")
		out := peer.Forward("")
		out.Close()
	}
	pass()

	const passes = 10
	var own, peers time.Duration
	var frames, people float64
	for b.Loop() {
		video, err := capture.Open(path)
		if err != nil {
			b.Fatal(err)
		}
		tracker, _ := detect.NewTracker(detect.Options{})
		var pic detect.Picture
		var due time.Duration
		for frame, err := video.Next(); err == nil; frame, err = video.Next() {
			if frame.Time >= due {
				due, frames = due+80*time.Millisecond, frames+1
				own += cpuTime(func() {
					pic.Set(frame.Image)
					people += float64(len(tracker.Step(&pic, frame.Time)))
				})
			}
		}
		video.Close()
		for range passes {
			peers += cpuTime(pass)
		}
	}
	ownEach, peerEach := own.Seconds()/frames, peers.Seconds()/float64(passes*b.N)
	b.ReportMetric(1000*ownEach, "ms/frame")
	b.ReportMetric(1000*peerEach, "peer-ms")
	b.ReportMetric(peerEach/ownEach, "times-cheaper")
	b.ReportMetric(people/frames, "people")
}
