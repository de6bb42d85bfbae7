package recording

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
	"watchd/stream"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

// loop is the frames in the clip that a rig's camera repeats.
const loop = 50

// rig is an archive with one camera, which a test drives by hand on a clock of its own.
type rig struct {
	testing.TB
	*Archive
	Settings
	recorder *Recorder
	gate     *gate
	clip     []capture.Packet
	sounds   []capture.Sound
	frame    int
	shift    time.Duration // of the wall clock
	now      time.Time     // for ages
}

func newRig(t testing.TB, onlyPeople bool) *rig {
	r := &rig{TB: t, clip: testcam.Generate(t, av.H264, loop, 96, 32), now: noon}
	r.Settings = Settings{StateDir: t.TempDir(), Keep: 24 * time.Hour, KeepPinned: 72 * time.Hour, KeepConfirmed: 96 * time.Hour, Now: func() time.Time { return r.now }}
	r.start(onlyPeople)
	return r
}

func (r *rig) start(onlyPeople bool) {
	a := New(r.Settings)
	r.Archive, r.recorder = a, &Recorder{archive: a, camera: "hall"}
	g := &gate{recorder: r.recorder, onlyPeople: onlyPeople, cutter: cutter{archive: a, camera: "hall", gap: Stopped}}
	r.gate, a.recorders[r.recorder] = g, struct{}{}
	r.doChores()
	r.Cleanup(func() {
		g.close()
		if v := a.volume.Load(); v != nil {
			v.close()
		}
	})
}

// crash lets go of the index without finishing anything, and starts again.
func (r *rig) crash() {
	r.volume.Swap(nil).close()
	r.gate.cutter = cutter{}
	r.start(false)
}

func (r *rig) set(change func(*Settings)) {
	change(&r.Settings)
	r.Configure(r.Settings)
	r.doChores()
}

// film sends some seconds of video, in which someone does an action if one is given.
func (r *rig) film(seconds int, action string) {
	for range seconds {
		for range time.Second / testcam.Step {
			p := r.clip[r.frame%loop]
			p.Time += time.Duration(r.frame/loop*loop) * testcam.Step
			sent := time.Duration(r.frame) * testcam.Step
			p.Received = noon.Add(sent + r.shift)
			if len(r.sounds) > 0 {
				p.SoundFormat = r.sounds[0].Format
			}
			for ; len(r.sounds) > 1 && r.sounds[1].Time <= sent; r.sounds = r.sounds[1:] {
				p.Sounds = append(p.Sounds, r.sounds[0])
				p.Sounds[len(p.Sounds)-1].Time -= p.Time
			}
			if r.recorder.Packet(p); action != "" {
				r.recorder.See(Sighting{Time: sent, Size: image.Pt(96, 32), Labels: []stream.Label{{ID: 1, Action: action}}})
			}
			r.frame++
		}
		r.recorder.write(r.gate, nil)
	}
}

func at(seconds float64) time.Time { return noon.Add(time.Duration(seconds * float64(time.Second))) }

type span struct {
	from, to float64
	gap      Cause
}

func (r *rig) spans() (spans []span) {
	timeline, err := r.Timeline("hall", at(-7200), at(7200))
	require.NoError(r, err)
	for _, s := range timeline.Spans {
		spans = append(spans, span{s.From.Sub(noon).Round(time.Second).Seconds(), s.To.Sub(noon).Round(time.Second).Seconds(), s.Gap})
	}
	return spans
}

// export returns a file in which FFmpeg finds no fault.
func (r *rig) export(from, to float64, original bool) (path string, start time.Time) {
	var file bytes.Buffer
	require.NoError(r, r.Export(context.Background(), Export{Camera: "hall", From: at(from), To: at(to), Original: original, Begin: func(first time.Time, _ string) io.Writer {
		start = first
		return &file
	}}))
	path = filepath.Join(r.TempDir(), "export.mp4")
	require.NoError(r, os.WriteFile(path, file.Bytes(), 0o600))
	ffmpeg(r, "-i", path, "-f", "null", "-")
	return path, start
}

func ffmpeg(t testing.TB, args ...string) []byte {
	var complaints strings.Builder
	command := exec.Command("ffmpeg", append([]string{"-v", "error"}, args...)...)
	command.Stderr = &complaints
	out, err := command.Output()
	require.Empty(t, complaints.String())
	require.NoError(t, err)
	return out
}

// pictures returns which pictures a file shows, and checks that they come at the camera's pace.
func pictures(t testing.TB, path string) (numbers []int) {
	video, err := capture.Open(path)
	require.NoError(t, err)
	defer video.Close()
	for {
		frame, err := video.Next()
		if errors.Is(err, io.EOF) {
			return numbers
		}
		require.NoError(t, err)
		require.InDelta(t, time.Duration(len(numbers))*testcam.Step, frame.Time, float64(2*time.Millisecond), "frame %d", len(numbers))
		numbers = append(numbers, testcam.Number(frame))
	}
}

func frames(from, to int) (numbers []int) {
	for n := from; n < to; n++ {
		numbers = append(numbers, n%loop)
	}
	return numbers
}

func (r *rig) files(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(r.folder(), "hall", "*", pattern))
	return paths
}

func TestARangeIsExportedFrameForFrameAcrossSegments(t *testing.T) {
	r := newRig(t, false)
	r.film(50, "")
	r.film(20, "run")
	r.film(5, "")
	require.Equal(t, []span{{0, 75, Stopped}}, r.spans())
	require.Len(t, r.files("*.mp4"), 2)

	path, start := r.export(55.1, 65, false)
	require.Equal(t, at(54.8), start)
	require.Equal(t, frames(1370, 1625), pictures(t, path))
	require.Equal(t, r.clip[21].Data[5:], testcam.Load(t, path)[1].Data[5:], "the camera's own bytes")

	timeline, err := r.Timeline("hall", at(0), at(100))
	require.NoError(t, err)
	require.Equal(t, []Mark{{at(50), at(69.96), "run"}}, timeline.Marks)
	boxes, err := r.Boxes("hall", at(59), at(61))
	require.NoError(t, err)
	require.Len(t, boxes, 50)
	require.InDelta(t, 1.96, boxes[49].T, 1e-9)

	picture, err := r.Picture(t.Context(), "hall", at(61.3), 320)
	require.NoError(t, err)
	var decoder av.Decoder
	defer decoder.Close()
	require.Equal(t, 30, testcam.Number(decoder.Alone(av.Packet{Format: &av.Format{Codec: av.MJPEG}, Data: picture, Key: true})))
	require.ErrorIs(t, r.Export(t.Context(), Export{Camera: "hall", From: at(80), To: at(90)}), ErrNothing)
}

func TestNextFindsEachTimeThatAnActionBegins(t *testing.T) {
	r := newRig(t, false)
	for _, action := range []string{"", "walk", "run", "", "", "run", "run", "walk"} {
		r.film(10, action)
	}
	for action, want := range map[string][]time.Time{"": {at(10), at(50)}, "run": {at(20), at(50)}, "walk": {at(10), at(70)}} {
		var found []time.Time
		next, err := r.Next("hall", noon, action)
		for ; err == nil; next, err = r.Next("hall", next, action) {
			found = append(found, next)
		}
		require.ErrorIs(t, err, ErrNothing)
		require.Equal(t, want, found, action)
	}
}

func TestPeopleAreRecordedWithMarginsAndAFallToItsEnd(t *testing.T) {
	r := newRig(t, true)
	r.film(30, "")
	require.Empty(t, r.files("*"))
	r.film(4, "walk")
	r.film(66, "")
	r.film(2, "fall")
	r.Pin(1, Pin{"hall", at(0), at(160), Urgent})
	r.film(70, "")
	require.Equal(t, []span{{20, 64, Stopped}, {90, 160, Nobody}}, r.spans())
}

func TestEveryBreakIsMarkedAndExportedWhole(t *testing.T) {
	r := newRig(t, false)
	r.film(2, "")
	r.clip, r.shift = testcam.Generate(t, av.H264, loop, 96, 32), 8*time.Second // a reconnection
	r.film(2, "")
	larger := testcam.Generate(t, av.H264, loop, 128, 64)
	for i := range larger {
		r.clip[i].Data = larger[i].Data
	}
	r.film(2, "")
	r.clip = testcam.Generate(t, av.MJPEG, loop, 96, 32)
	r.film(2, "")
	r.shift += time.Hour
	r.film(2, "")
	r.recorder.Pause(true)
	r.film(2, "walk")
	r.recorder.Pause(false)
	r.film(2, "")
	r.shift -= 2 * time.Hour
	r.film(2, "")
	r.gate.close()
	require.Equal(t, []span{
		{-3578, -3576, ClockStep}, {0, 2, Stopped}, {10, 12, Offline}, {12, 14, Reformatted}, {14, 16, Reformatted}, {3616, 3618, ClockStep}, {3620, 3622, Paused},
	}, r.spans())

	path, _ := r.export(0, 12, false)
	require.Equal(t, frames(0, 2*loop), pictures(t, path))
	path, _ = r.export(-7200, 7200, false)
	shown := pictures(t, path)
	require.Len(t, shown, 7*loop)
	require.Equal(t, frames(0, 4*loop), shown[3*loop:])
}

func TestOtherVideoIsKeptAsItIsAndShownUpright(t *testing.T) {
	for name, options := range map[string][]string{
		"B-frames": {"-c:v", "libx264", "-x264-params", "bframes=3:b-adapt=0:keyint=25"},
		"H.265":    {"-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "log-level=none:keyint=25:open-gop=0"},
		"raw":      {"-c:v", "rawvideo", "-pix_fmt", "yuyv422"},
	} {
		r := newRig(t, false)
		r.clip = testcam.Generate(t, av.H264, loop, 128, 64)
		r.film(3, "")
		source, _ := r.export(0, 2, false)
		other := filepath.Join(t.TempDir(), map[bool]string{true: "other.nut", false: "other.mp4"}[name == "raw"])
		ffmpeg(t, slices.Concat([]string{"-i", source}, options, []string{other})...)

		r = newRig(t, false)
		r.clip = testcam.Load(t, other)
		for i, p := range r.clip {
			if r.clip[i].Key = p.Key || name == "raw"; p.Key && name != "raw" {
				r.clip[i].Data = slices.Concat(p.Format.Header(), p.Data)
			}
		}
		r.film(6, "")
		r.gate.close()
		path, _ := r.export(0, 6, false)
		require.Equal(t, frames(0, 3*loop), pictures(t, path), name)
		require.Equal(t, av.H264, testcam.Load(t, path)[0].Format.Codec, name)
		path, _ = r.export(0, 6, true)
		require.Equal(t, name == "H.265", testcam.Load(t, path)[0].Format.Codec == av.H265, name)
	}

	r := newRig(t, false)
	turned := r.clip[0].Format.Viewed(av.View{Rotate: 90})
	for i := range r.clip {
		r.clip[i].Format = turned
	}
	r.film(2, "")
	path, _ := r.export(0, 1, true)
	var decoder av.Decoder
	defer decoder.Close()
	require.Equal(t, image.Pt(32, 96), decoder.Alone(testcam.Load(t, path)[0]).Image.Rect.Size())
}

func TestSoundStaysWithItsPictureAcrossSegments(t *testing.T) {
	for _, codec := range []av.Codec{av.MuLaw, av.AAC, av.Opus} {
		r := newRig(t, false)
		r.sounds = testcam.Beeps(t, codec, 66*time.Second)
		r.film(70, "") // the sound stops before the video does
		path, _ := r.export(56, 69, false)
		pcm := ffmpeg(t, "-i", path, "-f", "s16le", "-")
		require.InDelta(t, 13*2*SoundRate, len(pcm), 0.2*SoundRate, codec)
		for beep := range 5 {
			start, pitch := testcam.Beep(pcm[beep*2*2*SoundRate:], SoundRate)
			require.InDelta(t, testcam.BeepAt, start, float64(20*time.Millisecond), "%s, beep %d", codec, beep)
			require.InDelta(t, testcam.BeepPitch, pitch, 30, codec)
		}
		require.NotEmpty(t, ffmpeg(t, "-i", r.files("*.mp4")[0], "-t", "1", "-f", "s16le", "-"))
	}
}

func TestACrashLosesOnlyTheFragmentInHand(t *testing.T) {
	r := newRig(t, false)
	r.film(4, "walk")
	path := r.files("*.mp4")[0]
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(path, info.Size()-10))
	r.crash()
	require.Equal(t, frames(0, 90), pictures(t, path))
	require.Equal(t, []span{{0, 4, Stopped}}, r.spans())

	require.NoError(t, r.volume.Load().db.Close())
	require.NoError(t, os.WriteFile(filepath.Join(r.folder(), indexFile), bytes.Repeat([]byte("damage"), 1000), 0o600))
	r.crash()
	require.ErrorContains(t, r.Trouble(), "damaged")
	r.doChores()
	require.NoError(t, r.Trouble())
	require.Equal(t, []span{{0, 4, Stopped}}, r.spans())
	next, err := r.Next("hall", at(-1), "walk")
	require.NoError(t, err)
	require.Equal(t, noon, next)
}

// graded records five segments, ten minutes apart, of which the oldest matters most.
func graded(t *testing.T) (r *rig, left func() []float64) {
	r = newRig(t, false)
	for i, action := range []string{"", "", "", "walk", ""} {
		r.shift = time.Duration(i) * (10*time.Minute - 2*time.Second)
		r.film(2, action)
		r.gate.close()
		if grade := Confirmed - Grade(i); grade >= Routine {
			r.Pin(int64(i), Pin{"hall", at(float64(600 * i)), at(float64(600*i + 1)), grade})
		}
	}
	r.doChores()
	return r, func() (minutes []float64) {
		for _, s := range r.spans() {
			minutes = append(minutes, s.from/60)
		}
		require.Len(t, r.files("*"), 2*len(minutes))
		return minutes
	}
}

func TestWhatMattersLeastGoesFirst(t *testing.T) {
	r, left := graded(t)
	for want := []float64{0, 10, 20, 30, 40}; len(want) > 0; want = want[:len(want)-1] {
		require.Equal(t, want, left())
		r.set(func(s *Settings) { s.MaxBytes = r.volume.Load().bytes.Load() - 1 })
	}
	require.Empty(t, left())
}

func TestFootageAroundEventsIsKeptLonger(t *testing.T) {
	r, left := graded(t)
	r.now = time.Time{}
	r.doChores()
	require.Len(t, left(), 5)
	r.now = noon.Add(25 * time.Hour)
	r.doChores()
	require.Equal(t, []float64{0, 10, 20}, left())
	r.now = noon.Add(73 * time.Hour)
	r.doChores()
	require.Equal(t, []float64{0}, left())
	r.now = noon.Add(97 * time.Hour)
	r.doChores()
	require.Empty(t, left())
}

func TestALostIndexGetsItsPinsBackBeforeAnythingIsDeleted(t *testing.T) {
	r, left := graded(t)
	unreadable := errors.New("the events are away")
	r.set(func(s *Settings) {
		s.Pins = func(save func(map[int64]Pin) error) error {
			return errors.Join(unreadable, save(map[int64]Pin{0: {"hall", at(0), at(1), Confirmed}}))
		}
	})
	require.NoError(t, os.Remove(filepath.Join(r.folder(), indexFile)))
	r.now = noon.Add(73 * time.Hour)
	r.crash()
	require.ErrorContains(t, r.Trouble(), "the events are away")
	require.Len(t, left(), 5)
	unreadable = nil
	r.doChores()
	require.NoError(t, r.Trouble())
	require.Equal(t, []float64{0}, left())
}

func TestAFullDiskStopsRecordingAndSparesConfirmedFalls(t *testing.T) {
	r, left := graded(t)
	r.set(func(s *Settings) { s.MinFree = 1 << 60 })
	r.film(2, "walk")
	require.ErrorIs(t, r.Trouble(), errFull)
	require.Equal(t, []float64{0}, left())
	r.set(func(s *Settings) { s.MinFree = 0 })
	r.film(2, "walk")
	require.NoError(t, r.Trouble())
	require.Len(t, left(), 2)
}

func TestNothingIsWrittenBeneathADiskThatIsGone(t *testing.T) {
	r := newRig(t, false)
	disk, err := os.MkdirTemp("/dev/shm", "watchd") //nolint:usetesting // it must be on another file system
	if err != nil {
		t.Skip("there is no second file system to record on")
	}
	defer os.RemoveAll(disk)
	folder := filepath.Join(t.TempDir(), "disk")
	r.set(func(s *Settings) { s.Folder = folder })
	require.ErrorIs(t, r.Trouble(), fs.ErrNotExist)

	// A link stands in for mounting, and an empty folder in its place for the mount point.
	require.NoError(t, os.Symlink(disk, folder))
	r.doChores()
	r.film(2, "")
	require.NoError(t, errors.Join(r.Trouble(), os.Remove(folder), os.Mkdir(folder, 0o700)))
	r.film(2, "")
	r.doChores()
	r.film(2, "")
	require.ErrorContains(t, r.Trouble(), "no disk is mounted")
	_, err = r.Timeline("hall", at(0), at(9))
	require.ErrorIs(t, err, ErrUnavailable)
	require.NoError(t, os.Remove(folder), "it is empty")

	require.NoError(t, os.Symlink(disk, folder))
	r.doChores()
	r.film(2, "")
	require.NoError(t, r.Trouble())
	require.Equal(t, []span{{0, 4, Stopped}, {4, 8, DiskFault}}, r.spans())
}

func TestAStalledDiskHoldsUpNoCameraAndTakesLittleMemory(t *testing.T) {
	r := newRig(t, false)
	for range 1000 {
		r.recorder.Packet(capture.Packet{Data: make([]byte, 100_000)})
		require.LessOrEqual(t, r.recorder.bytes, maxQueueBytes+100_000)
	}
	require.ErrorIs(t, r.Trouble(), errSlow)
}

// BenchmarkAMonthOfSixteenCameras times what the page asks for: a day's timeline, a preview, and the start of the video.
func BenchmarkAMonthOfSixteenCameras(b *testing.B) {
	r := newRig(b, false)
	r.film(62, "walk")
	_, err := r.volume.Load().db.Exec(`WITH RECURSIVE n(i) AS (SELECT 16 UNION ALL SELECT i + 1 FROM n WHERE i < 30 * 1440 * 16 + 15)
		INSERT INTO segments (camera, start, finish, open, bytes, grade, header, marks)
		SELECT iif(i % 16, i % 16, 'hall'), ?1 - i / 16 * 60000, ?1 - i / 16 * 60000 + 60000, 0, 1, 1, '{"kind":"00000000","plain":true}', '[{"a":"walk","f":0,"t":9000}]' FROM n`, noon.UnixMilli())
	require.NoError(b, err)
	for name, ask := range map[string]func() error{
		"timeline": func() error { _, err := r.Timeline("hall", at(-86400), noon); return err },
		"picture":  func() error { _, err := r.Picture(b.Context(), "hall", at(50), 320); return err },
		"chores":   func() error { r.now = noon.AddDate(0, -2, 0); r.doChores(); return r.Trouble() },
		"export": func() error {
			return r.Export(b.Context(), Export{Camera: "hall", From: at(50), To: at(51), Begin: func(time.Time, string) io.Writer { return io.Discard }})
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, ask())
			}
		})
	}
}
