package av_test

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
)

func roundTrip(t *testing.T, e *av.H264Encoder, d *av.Decoder, f *av.Frame, key bool) (av.Packet, *av.Frame) {
	t.Helper()
	p, err := e.Encode(f, key)
	if err == nil {
		err = d.Send(p)
	}
	out, receiveErr := d.Receive()
	if err != nil || out == nil {
		t.Fatalf("no frame came back at once: %v, %v", err, receiveErr)
	}
	return p, out
}

func TestTheEncoderAnswersAtOnceAndFollowsTheSize(t *testing.T) {
	e, d := av.H264Encoder{MaxSide: 200}, av.Decoder{}
	defer e.Close()
	defer d.Close()
	for n, c := range []struct {
		in, out    image.Point
		force, key bool
	}{
		{image.Pt(160, 96), image.Pt(160, 96), false, true},
		{image.Pt(160, 96), image.Pt(160, 96), false, false},
		{image.Pt(160, 96), image.Pt(160, 96), true, true},
		{image.Pt(131, 97), image.Pt(130, 96), false, true},
		{image.Pt(200, 400), image.Pt(100, 200), false, true},
	} {
		in := testcam.Picture(n, c.in.X, c.in.Y)
		if p, out := roundTrip(t, &e, &d, in, c.force); p.Key != c.key || out.Image.Rect.Size() != c.out || out.Time != in.Time {
			t.Errorf("frame %d: key %v, %v at %v", n, p.Key, out.Image.Rect, out.Time)
		}
	}
}

func TestFullRangeIsEncodedAsVideoRange(t *testing.T) {
	e, d := av.H264Encoder{}, av.Decoder{}
	defer e.Close()
	defer d.Close()
	in := testcam.Picture(1, 160, 96)
	in.FullRange = true
	_, out := roundTrip(t, &e, &d, in, false)
	for _, x := range []int{8, 40} {
		want := 16 + int(in.Image.YCbCrAt(x, 8).Y)*219/255
		if got := int(out.Image.YCbCrAt(x, 8).Y); got < want-2 || got > want+2 || out.FullRange {
			t.Errorf("luma is %d, want %d", got, want)
		}
	}
}

func TestAJPEGIsFullRangeAndNoLargerThanAsked(t *testing.T) {
	e := av.JPEGEncoder{MaxSide: 160}
	defer e.Close()
	for _, scale := range []int{1, 2} {
		data, err := e.Encode(testcam.Picture(63, 160*scale, 96*scale))
		if err != nil {
			t.Fatal(err)
		}
		img, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		const want = (224 - 16) * 255 / 219
		if got := img.(*image.YCbCr).YCbCrAt(3, 3).Y; got < want-3 || got > want+3 || img.Bounds().Size() != image.Pt(160, 96) {
			t.Errorf("luma is %d in %v", got, img.Bounds())
		}
	}
}

func TestAnMP4KeepsUnevenTimesAndItsFirstSize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.mp4")
	w, err := av.CreateMP4(path)
	if err != nil {
		t.Fatal(err)
	}
	times := []time.Duration{0, 30 * time.Millisecond, 2 * time.Second}
	for n, at := range times {
		f := testcam.Picture(n, 160*(n+1), 96)
		f.Time = at
		err = errors.Join(err, w.Write(f))
	}
	if w.Write(testcam.Picture(0, 160, 96)) == nil {
		t.Error("took a frame from the past")
	}
	if err := errors.Join(err, w.Close(), w.Close()); err != nil {
		t.Fatal(err)
	}
	var d av.Decoder
	defer d.Close()
	packets := testcam.Load(t, path)
	for n, at := range times {
		err := d.Send(packets[n])
		if f, _ := d.Receive(); err != nil || f == nil || f.Time != at || f.Image.Rect.Dx() != 160 {
			t.Errorf("frame %d: %+v, %v", n, f, err)
		}
	}
}

func TestAnMP4ReportsWhatWentWrong(t *testing.T) {
	if _, err := av.CreateMP4(filepath.Join(t.TempDir(), "absent", "out.mp4")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("in a missing folder: %v", err)
	}
	full, err := av.CreateMP4("/dev/full")
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(full.Write(testcam.Picture(0, 160, 96)), full.Close()); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("on a full disk: %v", err)
	}
	path := filepath.Join(t.TempDir(), "empty.mp4")
	if w, err := av.CreateMP4(path); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("a file without frames was left")
	}
}
