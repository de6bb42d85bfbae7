package e2e

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
)

// BenchmarkKills kills a daemon that records at a random moment in each round, and reports the most video that was lost.
func BenchmarkKills(b *testing.B) {
	camera := testcam.Start(b, testcam.Options{Clip: testcam.Generate(b, av.H264, 50, 160, 96), Sound: testcam.Beeps(b, av.MuLaw, 20*time.Second)})
	config := fmt.Sprintf("cameras:\n  hall: {source: %q, record: always, audio: true}\n", camera.URL())
	d := start(b, config)
	var most time.Duration
	for round := 1; b.Loop(); round++ {
		d.awaitSpans("hall", round, time.Millisecond)
		time.Sleep(rand.N(1100 * time.Millisecond))
		killed := time.Now()
		d.kill()
		files, _ := filepath.Glob(filepath.Join(d.state, "recordings", "*", "*", "*.mp4"))
		require.Len(b, files, round)
		left, err := os.ReadFile(files[round-1])
		require.NoError(b, err)
		d = start(b, config, "--state", d.state)
		require.Equal(b, []string{"h264", "aac"}, codecsOf(b, writeFile(b, "left.mp4", string(left))))
		most = max(most, killed.Sub(d.awaitSpans("hall", round+1, time.Millisecond)[round-1].To))
	}
	export := d.fetch("/api/cameras/hall/recording"+aroundNow(), "")
	require.Equal(b, []string{"h264", "aac"}, codecsOf(b, writeFile(b, "export.mp4", string(export))))
	b.ReportMetric(most.Seconds(), "most-s-lost")
}

// BenchmarkRecordingCPU reports what recording adds to a daemon's CPU time, on a still 720p camera at 25 fps and 2 Mbit/s.
func BenchmarkRecordingCPU(b *testing.B) {
	const settle, measure = 25 * time.Second, 70 * time.Second
	film := filepath.Join(b.TempDir(), "still.mp4")
	out, err := exec.Command("ffmpeg", "-v", "error", "-f", "lavfi", "-i", "smptehdbars=s=1280x720:d=2", "-preset", "ultrafast",
		"-b:v", "2M", "-maxrate", "2M", "-bufsize", "200k", "-x264-params", "nal-hrd=cbr:force-cfr=1", "-f", "h264", film).CombinedOutput()
	require.NoError(b, err, string(out))
	clip, daemons := testcam.Load(b, film), map[string]*daemon{}
	for name, keys := range map[string]string{"events": "", "always": "record: always", "g711": "record: always, audio: true", "aac": "record: always, audio: true"} {
		codec := map[bool]av.Codec{true: av.AAC, false: av.MuLaw}[name == "aac"]
		camera := testcam.Start(b, testcam.Options{Clip: clip, Sound: testcam.Beeps(b, codec, 2*time.Minute)})
		daemons[name] = start(b, fmt.Sprintf("cameras:\n  hall: {source: %q, %s}\n", camera.URL(), keys))
	}
	spent := func(d *daemon) (total float64) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", d.process.Pid))
		for _, thread := range threads {
			var nanoseconds float64
			text, _ := os.ReadFile(thread) // it may have ended
			_, _ = fmt.Sscan(string(text), &nanoseconds)
			total += nanoseconds
		}
		return total
	}
	time.Sleep(settle)
	before := map[string]float64{}
	for name, d := range daemons {
		before[name] = spent(d)
	}
	time.Sleep(measure)
	for name, d := range daemons {
		b.ReportMetric(100*(spent(d)-before[name])/float64(measure), name+"-%core")
	}
	export := daemons["always"].fetch("/api/cameras/hall/recording"+aroundNow(), "")
	b.ReportMetric(float64(8*len(export))/(settle+measure).Seconds()/1e6, "Mbit/s")
}

// BenchmarkScrubbing reports the time from a click on the scrubber to a picture, with 30 days of 16 cameras in the index.
func BenchmarkScrubbing(b *testing.B) {
	source := os.Getenv("WATCHD_BENCH_SOURCE")
	if source == "" {
		source = shoot(b, 1280, 720, "-g 50").path
	}
	config := fmt.Sprintf("cameras:\n  hall: {source: %q, record: always}\nrecording: {keep: 60d}\n", source)
	d := start(b, config)
	span := d.awaitSpans("hall", 1, 30*time.Second)[0]
	require.NoError(b, d.stop())
	index, err := sql.Open("sqlite3", filepath.Join(d.state, "recordings", "index.db"))
	require.NoError(b, err)
	_, err = index.Exec(`WITH RECURSIVE n(i) AS (SELECT 32 UNION ALL SELECT i + 1 FROM n WHERE i < 30 * 1440 * 16 + 31)
		INSERT INTO segments (camera, start, finish, open, bytes, grade, header, marks)
		SELECT iif(i % 16, i % 16, 'hall'), ?1 - i / 16 * 60000, ?1 - i / 16 * 60000 + 60000, 0, 1, 1, '{"kind":"0","plain":true}',
			iif(i / 16 % 90 < 20, '[{"a":"walk","f":0,"t":9000}]', '[]') FROM n`, span.From.UnixMilli())
	require.NoError(b, err)
	require.NoError(b, index.Close())

	// Without the key, nothing more is recorded, and the rest can still be watched.
	d = start(b, strings.Replace(config, ", record: always", "", 1), "--state", d.state)
	page := newBrowser(b)
	page.open(d.link)
	page.open(d.url + "/#recordings/hall")
	page.await(one(".recordings video") + ".currentTime > 0")
	page.screenshot("recordings-day")
	page.zoomIn()
	var waits []float64
	for range 10 {
		waits = append(waits, page.scrubTo(span.From.Add(rand.N(25*time.Second))))
	}
	page.screenshot("recordings-minutes")
	report(b, waits)
}

// lipSync gives how long after the picture that goes with it each of the next five beeps is played, in milliseconds.
const lipSync = `new Promise((resolve) => {
  const [video, shown, heard] = [document.querySelector("video"), [], []];
  const pen = new OffscreenCanvas(96, 16).getContext("2d", {willReadFrequently: true});
  const onFrame = (_, frame) => {
    pen.drawImage(video, 0, 0);
    const number = [0, 1, 2, 3, 4, 5].reduce((n, bit) => n | (pen.getImageData(16 * bit + 8, 8, 1, 1).data[1] >> 7) << bit, 0);
    if (number === 25) shown.push(frame.expectedDisplayTime);
    video.requestVideoFrameCallback(onFrame);
  };
  video.requestVideoFrameCallback(onFrame);
  const hear = (samples, at) => samples.some((s) => s > 0.2) && at > (heard.at(-1) ?? 0) + 1000 && heard.push(at);
  if (video.srcObject) {
    const context = new AudioContext();
    const [analyser, samples] = [new AnalyserNode(context, {fftSize: 256}), new Float32Array(256)];
    context.createMediaStreamSource(video.srcObject).connect(analyser);
    setInterval(() => (analyser.getFloatTimeDomainData(samples), hear(samples, performance.now())), 4);
  } else {
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when) {
      hear(this.buffer.getChannelData(0), performance.now() + 1000 * (when - this.context.currentTime + this.context.outputLatency));
      start.call(this, when);
    };
  }
  setTimeout(() => resolve(heard.slice(1, 6).map((at) => Math.min(...shown.map((time) => Math.abs(at - time))))), 15000);
})`

// BenchmarkLipSync reports how far apart the live view plays a beep and shows its picture.
func BenchmarkLipSync(b *testing.B) {
	for name, script := range map[string]string{"WebRTC": "", "HTTP": "window.RTCPeerConnection = undefined"} {
		b.Run(name, func(b *testing.B) {
			camera := testcam.Start(b, testcam.Options{Clip: testcam.Generate(b, av.H264, 50, 160, 96), Sound: testcam.Beeps(b, av.AAC, time.Minute)})
			d := start(b, fmt.Sprintf("cameras:\n  hall: {source: %q, audio: true}\n", camera.URL()))
			page := newBrowser(b, script)
			page.open(d.link)
			page.await(one(".listen") + ".checkVisibility()")
			page.click("h1") // the browser plays no sound before a real click
			evaluate[bool](page, one(".listen")+".click(), true")
			time.Sleep(5 * time.Second)
			report(b, evaluate[[]float64](page, lipSync))
		})
	}
}
