package capture_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"watchd/capture"
	"watchd/internal/testing/testcam"
)

// read returns copies of a file's frames, and why they ended.
func read(path string) (frames []capture.Frame, err error) {
	video, err := capture.Open(path)
	if err != nil {
		return nil, err
	}
	defer video.Close()
	for {
		frame, err := video.Next()
		if err != nil {
			return frames, err
		}
		frames = append(frames, capture.Frame{})
		frame.CopyTo(&frames[len(frames)-1])
	}
}

func contents(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func save(t testing.TB, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestEveryKindOfFileGivesItsFramesAndTellsWhenItIsCutOff(t *testing.T) {
	t.Parallel()
	source := film(t, clipFrames)
	for name, options := range map[string]string{
		"b-frames.mp4":   "-bf 3 -movflags faststart",
		"fragments.mp4":  "-g 10 -movflags frag_keyframe+empty_moov",
		"ten bits.mkv":   "-pix_fmt yuv422p10le",
		"broadcast.ts":   "-c:v libx264 -bf 2",
		"raw.h264":       "-bf 2",
		"a:b?%d.avi":     "-c:v mpeg4 -q:v 2 -bf 2",
		"full-range.avi": "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p",
		"rgb.avi":        "-c:v rawvideo -pix_fmt bgr24",
	} {
		t.Run(name, func(t *testing.T) {
			path := convert(t, source, name, options)
			frames, err := read(path)
			if !errors.Is(err, io.EOF) || len(frames) != clipFrames {
				t.Fatalf("got %d frames and %v", len(frames), err)
			}
			for n, f := range frames {
				colour := f.Image.YCbCrAt(width-1, height-1)
				if testcam.Number(&f) != n || f.Number != n+1 || f.Time != time.Duration(n)*testcam.Step || f.Damaged || colour.Cb > 115 || colour.Cr < 145 {
					t.Fatalf("frame %d is picture %d at %v, colour %v, damaged: %v", f.Number, testcam.Number(&f), f.Time, colour, f.Damaged)
				}
			}
			whole := contents(t, path)
			frames, err = read(save(t, name, whole[:len(whole)*3/5]))
			if !errors.Is(err, capture.ErrCutOff) || len(frames) < 5 {
				t.Errorf("cut off, got %d frames and %v", len(frames), err)
			}
		})
	}
}

func TestAFileKnowsItsLengthAndRate(t *testing.T) {
	video, err := capture.Open(film(t, clipFrames))
	must(t, err)
	defer video.Close()
	if video.Duration() != clipFrames*testcam.Step {
		t.Errorf("it lasts %v", video.Duration())
	}
}

func TestRecordingsJoinedEndToEndKeepOneClock(t *testing.T) {
	t.Parallel()
	part := contents(t, convert(t, film(t, 50), "part.ts", "-c copy"))
	frames, err := read(save(t, "joined.ts", slices.Concat(part, part)))
	if !errors.Is(err, io.EOF) || len(frames) != 100 || frames[99].Time != 99*testcam.Step {
		t.Errorf("got %d frames up to %v, and %v", len(frames), frames[len(frames)-1].Time, err)
	}
}

// turned returns a copy of an MP4 whose header turns it clockwise. No ffmpeg option does that in every release.
func turned(t *testing.T, path string, degrees int) string {
	const matrixAt, one = 44, 1 << 16 // from the name of the track's header; in fixed point
	data := contents(t, path)
	matrix := data[bytes.Index(data, []byte("tkhd"))+matrixAt:]
	sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
	for i, value := range []float64{cos, sin, 0, -sin, cos} {
		binary.BigEndian.PutUint32(matrix[4*i:], uint32(int32(math.Round(value)*one)))
	}
	return save(t, "turned.mp4", data)
}

func TestRotatedFilesComeUprightAsInFFmpeg(t *testing.T) {
	t.Parallel()
	source := film(t, 2)
	for _, degrees := range []int{90, 180, 270} {
		path := turned(t, source, degrees)
		want := contents(t, convert(t, path, "upright.yuv", "-frames:v 1"))
		frames, _ := read(path)
		if img := frames[0].Image; !bytes.Equal(slices.Concat(img.Y, img.Cb, img.Cr), want) {
			t.Errorf("%d° differs", degrees)
		}
		info, err := check(t, capture.Source{URL: path})
		if err != nil || info.Playable || image.Pt(info.Width, info.Height) != frames[0].Image.Rect.Size() {
			t.Errorf("%d° live: %+v, %v", degrees, info, err)
		}
	}
}

func TestUnreadableFilesAreNamedWithTheCause(t *testing.T) {
	t.Parallel()
	source := film(t, 10)
	indexLast := contents(t, convert(t, source, "late.mp4", "-c copy"))
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "gone.mp4"): "no such file",
		t.TempDir():                            "is a folder",
		save(t, "empty.mp4", nil):              "the file is empty",
		save(t, "text.mp4", []byte("hello")):   "not a video",
		save(t, "notes.txt", bytes.Repeat([]byte("some notes\n"), 1000)):               "not a video",
		save(t, "list.mp4", []byte("ffconcat version 1.0\nfile "+source+"\n")):         "not a video",
		save(t, "huge.y4m", []byte("YUV4MPEG2 W9000 H9000 F25:1 C420\nFRAME\n")):       "larger than the limit",
		save(t, "half.mp4", indexLast[:len(indexLast)/2]):                              "cut off",
		save(t, "start.mp4", contents(t, source)[:300]):                                "cut off",
		convert(t, source, "sound.mp4", "-filter_complex anullsrc[a] -map [a] -t 0.1"): "no video track",
	} {
		_, err := read(path)
		wantError(t, err, path+": ")
		wantError(t, err, want)
		_, err = check(t, capture.Source{URL: path})
		wantError(t, err, want)
	}
}

func TestAnMP4CutAnywhereInItsIndexIsReadWholeOrCalledCutOff(t *testing.T) {
	t.Parallel()
	whole := contents(t, convert(t, film(t, 10), "late.mp4", "-c copy"))
	for size := bytes.LastIndex(whole, []byte("moov")); size < len(whole); size += 7 {
		if frames, err := read(save(t, "cut.mp4", whole[:size])); len(frames) != 10 {
			wantError(t, err, "cut off")
		}
	}
}

func TestDamagedFilesAreReadToAnEndAlikeOnEveryRun(t *testing.T) {
	t.Parallel()
	whole := contents(t, film(t, 10))
	random := rand.New(rand.NewPCG(1, 2))
	damaged := 0
	for range 100 {
		data := bytes.Clone(whole)
		for range 4 {
			data[random.IntN(1+random.IntN(len(data)))] = byte(random.Uint32())
		}
		path := save(t, "damaged.mp4", data)
		first, _ := read(path)
		second, _ := read(path)
		if !slices.EqualFunc(first, second, func(a, b capture.Frame) bool {
			return a.Time == b.Time && a.Damaged == b.Damaged && bytes.Equal(a.Image.Y, b.Image.Y)
		}) {
			t.Fatal("two runs differ")
		}
		if slices.ContainsFunc(first, func(f capture.Frame) bool { return f.Damaged }) {
			damaged++
		}
	}
	if damaged < 30 {
		t.Errorf("only %d files had damaged frames", damaged)
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	video, err := capture.Open(film(t, clipFrames))
	must(t, err)
	defer video.Close()
	if allocations := testing.AllocsPerRun(20, func() { _, err = video.Next() }); allocations > 0 || err != nil {
		t.Errorf("%v allocations a frame, and %v", allocations, err)
	}
}

func TestAFilePlaysLiveInRealTimeAndLoopsWithoutASeam(t *testing.T) {
	t.Parallel()
	source := film(t, clipFrames)
	for path, playable := range map[string]bool{
		source:                               true,
		convert(t, source, "b.mp4", "-bf 3"): false,
		convert(t, source, "raw.h264", "-c copy"):            true,
		convert(t, source, "old.avi", "-c:v msmpeg4 -q:v 2"): false,
	} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			began := time.Now()
			w := receive(t, path)
			w.wantClip()
			if took := time.Since(began); took < clipFrames*testcam.Step || w.last.Playable != playable {
				t.Errorf("took %v, playable: %v", took, w.last.Playable)
			}
		})
	}
}

func BenchmarkOpenAndReadATinyClip(b *testing.B) {
	path := film(b, 1)
	for b.Loop() {
		if _, err := read(path); !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
	}
}
