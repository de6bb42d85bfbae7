package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/store"
	"watchd/internal/native/av"
	"watchd/internal/recording"
	"watchd/internal/testing/testcam"
)

func during(from, to time.Time) string {
	return "?" + url.Values{"from": {from.Format(time.RFC3339Nano)}, "to": {to.Format(time.RFC3339Nano)}}.Encode()
}

func aroundNow() string { return during(time.Now().Add(-time.Hour), time.Now().Add(time.Hour)) }

// awaitSpans returns a camera's spans once there are so many, and the last is so long.
func (d *daemon) awaitSpans(camera string, count int, length time.Duration) []recording.Span {
	d.Helper()
	var timeline recording.Timeline
	require.Eventually(d, func() bool {
		d.get("/api/cameras/"+camera+"/recording/timeline"+aroundNow(), &timeline)
		n := len(timeline.Spans)
		return n >= count && timeline.Spans[n-1].To.Sub(timeline.Spans[n-1].From) >= length
	}, patience, 50*time.Millisecond)
	return timeline.Spans
}

// codecsOf returns those of a file that FFmpeg reads to its end without complaint.
func codecsOf(t testing.TB, path string) []string {
	t.Helper()
	out, err := exec.Command("ffprobe", "-v", "error", "-count_frames", "-show_entries", "stream=codec_name", "-of", "csv=p=0", path).CombinedOutput()
	require.NoError(t, err, "%s: %s", path, out)
	return strings.Fields(string(out))
}

func TestRecordingsOutlastAKillAndKeepNoSoundInPrivacyMode(t *testing.T) {
	t.Parallel()
	camera := testcam.Start(t, testcam.Options{Clip: testcam.Generate(t, av.H264, 50, 320, 192), Sound: testcam.Beeps(t, av.AAC, 20*time.Second)})
	config := fmt.Sprintf(`cameras:
  hall: {source: %q, record: always, audio: true}
  bedroom: {source: %[1]q, record: always, audio: true, privacy: true}
  porch: {source: %[1]q}
`, camera.URL())
	d := start(t, config)
	d.awaitSpans("hall", 1, 3*time.Second)
	d.awaitSpans("bedroom", 1, 3*time.Second)
	d.kill()
	d = start(t, config, "--state", d.state)
	for name, want := range map[string][]string{"hall": {"h264", "aac"}, "bedroom": {"h264"}} {
		spans := d.awaitSpans(name, 2, time.Second)
		require.Equal(t, recording.Stopped, spans[1].Gap, "%s: %v", name, spans)
		export := d.fetch("/api/cameras/"+name+"/recording"+aroundNow(), "")
		require.Equal(t, want, codecsOf(t, writeFile(t, "export.mp4", string(export))), name)
	}
	require.NoError(t, d.stop())
	files, _ := filepath.Glob(filepath.Join(d.state, "recordings", "*", "*", "*.mp4"))
	var kinds []string
	for _, file := range files {
		kinds = append(kinds, strings.Join(codecsOf(t, file), " "))
	}
	require.ElementsMatch(t, []string{"h264", "h264", "h264 aac", "h264 aac"}, kinds)
}

// fakeMicrophone gives the page a tone of 700 Hz that starts when window.speak is called, and
// measures the pitch of whatever the page plays.
const fakeMicrophone = `
navigator.mediaDevices.getUserMedia = async () => {
  const context = new AudioContext();
  const [tone, out] = [new OscillatorNode(context, {frequency: 700}), context.createMediaStreamDestination()];
  tone.connect(out);
  window.speak = () => (tone.start(), Date.now());
  return out.stream;
};
window.played = 0;
const startSource = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...when) {
  window.played = Math.max(window.played, ...this.buffer.getChannelData(0));
  return startSource.apply(this, when);
};
window.pitchOf = (stream) => new Promise((resolve) => {
  const context = new AudioContext();
  const analyser = new AnalyserNode(context, {fftSize: 4096});
  context.createMediaStreamSource(stream).connect(analyser);
  const bins = new Float32Array(analyser.frequencyBinCount);
  const timer = setInterval(() => {
    analyser.getFloatFrequencyData(bins);
    const most = Math.max(...bins);
    if (most > -30) clearInterval(timer), resolve(bins.indexOf(most) * context.sampleRate / analyser.fftSize);
  }, 20);
});`

func TestThePageListensTalksAndScrubs(t *testing.T) {
	t.Parallel()
	var mutex sync.Mutex
	var heard []byte
	var loudAt time.Time
	camera := testcam.Start(t, testcam.Options{
		Clip: testcam.Generate(t, av.H264, 50, 320, 192), Sound: testcam.Beeps(t, av.MuLaw, 3*time.Minute),
		Speaker: func(pcm []byte) {
			mutex.Lock()
			defer mutex.Unlock()
			if heard = append(heard, pcm...); loudAt.IsZero() && slices.ContainsFunc(pcm, func(b byte) bool { return b > 0x10 && b < 0xf0 }) {
				loudAt = time.Now()
			}
		},
	})
	d := start(t, fmt.Sprintf("cameras:\n  hall: {source: %q, record: always, audio: true}\n", camera.URL()))
	b := newBrowser(t, fakeMicrophone)
	b.open(d.link)
	b.await(one(".notice") + ".hidden")
	// The tile moves as its notices come and go, so its buttons are not clicked by their place.
	listen := func() { evaluate[bool](b, one(".listen")+".click(), true") }
	b.click("h1")
	listen()
	b.await(`document.querySelector("video").srcObject.getAudioTracks()[0]?.muted === false`)
	require.InDelta(t, testcam.BeepPitch, evaluate[float64](b, `pitchOf(document.querySelector("video").srcObject)`), 30)

	key := func(kind string) {
		evaluate[bool](b, fmt.Sprintf(`%s.dispatchEvent(new KeyboardEvent(%q, {key: " "}))`, one(".talk"), kind))
	}
	key("keydown")
	b.awaitText(".talk", "Speak now")
	b.screenshot("talking")
	spokeAt := time.UnixMilli(int64(evaluate[float64](b, "speak()")))
	var pitch int
	require.Eventually(t, func() bool {
		mutex.Lock()
		defer mutex.Unlock()
		_, pitch = testcam.Beep(heard[max(len(heard)-2000, 0):], 8000)
		return pitch >= 680 && pitch <= 720
	}, patience, 200*time.Millisecond)
	key("keyup")
	t.Log("from the microphone to the camera:", loudAt.Sub(spokeAt))

	evaluate[bool](b, `(window.RTCPeerConnection = undefined), true`)
	listen()
	b.await(one("video") + `.src.startsWith("blob:")`)
	listen()
	b.await("played > 0.3")

	span := d.awaitSpans("hall", 1, 8*time.Second)[0]
	b.click(`nav a[href="#recordings"]`)
	b.await(`document.querySelector("video").currentTime > 0.2 && document.querySelector(".notice").hidden`)
	b.click("#play")
	b.zoomIn()
	target := span.From.Add(5 * time.Second)
	t.Log("from the click to a picture, in ms:", b.scrubTo(target))
	b.await(one(".preview img") + ".naturalWidth === 320")
	b.await(fmt.Sprintf(`%s.value >= %q`, one("#clock"), target.Add(-time.Second).Format(time.TimeOnly)))
	b.screenshot("recordings")
	export := d.fetch("/"+evaluate[string](b, one("#export")+`.getAttribute("href")`), "")
	require.Equal(t, []string{"h264", "aac"}, codecsOf(t, writeFile(t, "export.mp4", string(export))))
	log := string(d.fetch("/api/log", ""))
	require.Contains(t, log, `"what":"talked","by":"admin"`)
	require.Equal(t, 1, strings.Count(log, "hall's recording of "))
	require.Equal(t, 1, strings.Count(log, "hall's recording from "))
}

// zoomIn has the scrubber show eight minutes.
func (b *browser) zoomIn() {
	b.Helper()
	evaluate[bool](b, `Object.assign(`+one("#length")+`, {value: "8"}).dispatchEvent(new Event("change"))`)
}

// scrubTo clicks on a time, once zoomed in, and returns the milliseconds until its picture shows.
func (b *browser) scrubTo(at time.Time) float64 {
	b.Helper()
	hour, minute, second := at.Clock()
	if part := (60*hour + minute) / 8 * 8; evaluate[string](b, one(".ticks span")+".textContent") != fmt.Sprintf("%02d:%02d:00", part/60, part%60) {
		evaluate[bool](b, fmt.Sprintf(`Object.assign(%s, {value: %q}).dispatchEvent(new Event("change"))`, one("#clock"), at.Format(time.TimeOnly)))
		b.awaitText(".ticks span", fmt.Sprintf("%02d:%02d:00", part/60, part%60))
	}
	evaluate[bool](b, `(window.waited = 0), addEventListener("pointerup", () => {
		const [clicked, video] = [performance.now(), document.querySelector("video")];
		video.addEventListener("loadstart", () => video.requestVideoFrameCallback(() => (window.waited = performance.now() - clicked)), {once: true});
	}, {once: true, capture: true}), true`)
	b.clickAt(".bar", (float64((60*hour+minute)%8*60+second)+0.7)/480, 0.2)
	b.await("window.waited")
	return evaluate[float64](b, "waited")
}

func TestThePageFindsPeopleAndPlaysFastOverAPause(t *testing.T) {
	t.Parallel()
	d := start(t, walker(t).config()+"    record: people\n")
	first := d.awaitSpans("hall", 1, 4*time.Second)[0]
	d.call("PUT", "/api/cameras/hall/pause", `{"minutes":5}`, http.StatusOK)
	time.Sleep(time.Second)
	d.call("DELETE", "/api/cameras/hall/pause", "", http.StatusOK)
	require.Equal(t, recording.Paused, d.awaitSpans("hall", 2, time.Second)[1].Gap)

	b := newBrowser(t)
	b.open(d.link)
	b.open(d.url + "/#recordings/hall?at=" + first.From.Add(-48*time.Hour).UTC().Format(time.RFC3339))
	b.awaitText(".recordings .notice", "Nothing is recorded after")
	b.click("#next")
	b.await(one(".recordings .notice") + ".hidden")
	b.await(`((c) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.some(Boolean))(` + one(".screen canvas") + ")")
	b.await(one(".strips .gap") + " && " + one(".strips .acted"))
	b.zoomIn()
	(&visit{browser: b, d: d}).look("recordings")
	evaluate[bool](b, `Object.assign(`+one("#speed")+`, {value: "16"}).dispatchEvent(new Event("change"))`)
	b.awaitText(".recordings .notice", "Nothing is recorded after")
	require.Equal(t, 16, evaluate[int](b, one("video")+".playbackRate"))
}

func TestARangeWithoutRecordingsIsItsClip(t *testing.T) {
	t.Parallel()
	d := start(t, walker(t).config()+"    zones: {all: {points: [[0, 0], [1, 0], [1, 1], [0, 1]]}}\nrules: {in: {when: enter, zones: all}}\nevents: {clip_after: 1s}\n")
	var events []store.Event
	require.Eventually(t, func() bool {
		d.get("/api/events?rule=in", &events)
		return len(events) > 0
	}, patience, 50*time.Millisecond)
	first := events[len(events)-1]
	require.Equal(t, d.fetch(fmt.Sprintf("/api/events/%d/clip", first.ID), ""), d.fetch("/api/cameras/hall/recording"+aroundNow(), ""))
	require.Contains(t, string(d.call("GET", "/api/cameras/hall/recording?from=2026-01-01&to=2026-01-02", "", http.StatusNotFound)), "record: always")
	require.NoDirExists(t, filepath.Join(d.state, "recordings"))
}

func TestADiskOfRecordingsThatFillsOrGoesIsReported(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	d := start(t, walker(t).config()+fmt.Sprintf("    record: always\nrecording: {folder: %q, min_free: 2MB}\nevents: {min_free: 1MB}\n", disk))
	d.awaitSpans("hall", 1, time.Second)
	fillUp(t, disk)
	d.awaitFault("too full to record", true)
	require.NoError(t, os.Remove(filepath.Join(disk, "filler")))
	freed := time.Now()
	require.Eventually(t, func() bool {
		spans := d.awaitSpans("hall", 1, 0)
		return spans[len(spans)-1].To.After(freed) && spans[len(spans)-1].Gap == recording.DiskFault
	}, patience, 50*time.Millisecond)

	require.NoError(t, syscall.Unmount(disk, syscall.MNT_DETACH))
	d.awaitFault("no disk is mounted", true)
	require.Contains(t, string(d.fetch("/api/events?action=box_fault", "")), "Recordings are being lost")
	seen := d.await("hall", "it is online", online).Analyzed
	d.await("hall", "analysis goes on", func(s status) bool { return s.Analyzed > seen })
	beneath, err := os.ReadDir(disk)
	require.NoError(t, err)
	require.Empty(t, beneath)
}
