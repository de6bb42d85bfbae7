package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/testing/testcam"
	"watchd/recognize"
)

func TestWhatStopsAStartIsOneLineThatNamesTheCause(t *testing.T) {
	t.Parallel()
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer udp.Close()
	model, err := recognize.Default()
	require.NoError(t, err)
	whole, err := model.Encode()
	require.NoError(t, err)

	const hall = "cameras: {hall: {source: absent.mp4}}\n"
	good := writeFile(t, "good.yaml", hall)
	damaged := writeFile(t, "damaged.yaml", hall+"model: "+writeFile(t, "half.model", string(whole[:len(whole)/2])))
	for _, c := range []struct{ want, args string }{
		{"TCP port is already in use", "run --config " + good + " --listen " + tcp.Addr().String()},
		{"port is already in use", "run --config " + good + " --listen " + udp.LocalAddr().String()},
		{"half.model: .*damaged", "run --config " + damaged},
		{"half.model: .*damaged", "check --config " + damaged},
		{`typo.yaml:2: unknown key "listn"; did you mean "listen"`, "run --config " + writeFile(t, "typo.yaml", hall+"listn: x")},
		{"absent.yaml: no such file", "run --config absent.yaml"},
		{"hall: .*absent.mp4: no such file", "check --config " + good},
		{"absent.mp4: no such file", "run --source absent.mp4"},
		{"empty.mp4: .*empty", "run --source " + writeFile(t, "empty.mp4", "")},
		{"text.mp4: .*not a video", "run --source " + writeFile(t, "text.mp4", "Dear diary")},
		{`unknown command "analyse"; did you mean "analyze"`, "analyse hall.mp4"},
		{"is an address, not a video file", "analyze rtsp://admin:hunter2@127.0.0.1/"},
		{"another watchd is using the state folder", "run --config " + good + " --state " + start(t, hall).state},
		{"takes only flags", "run rtsp://admin:hunter2@127.0.0.1/"},
	} {
		args := strings.Fields(c.args)
		if args[0] == "run" {
			args = slices.Insert(args, 1, "--state", t.TempDir(), "--listen", "127.0.0.1:0")
		}
		out, err := command(t, args...).CombinedOutput()
		require.EqualError(t, err, "exit status 1", c.args)
		require.Regexp(t, `^watchd: .*`+c.want+`.*\n$`, string(out))
		require.NotContains(t, string(out), "hunter2")
	}
}

func TestFailingCamerasSayWhyWithoutPasswordsAndSpareTheOthers(t *testing.T) {
	t.Parallel()
	clip := testcam.Generate(t, capture.H264, 20, 96, 64)
	locked := testcam.Start(t, testcam.Options{Clip: clip, Login: &testcam.Login{Username: "admin", Password: "hunter2 @#/", Challenges: []string{testcam.MD5}}})
	absent := testcam.Start(t, testcam.Options{Clip: clip})
	absent.Unplug()
	config := fmt.Sprintf(`log_level: debug
cameras:
  right: {source: "%s", username: admin, password: "hunter2 @#/"}
  wrong: {source: "%s"}
  absent: {source: "%s?pwd=hunter4"}
`, locked.URL(), strings.Replace(locked.URL(), "//", "//admin:hunter3@", 1), absent.URL())
	d := start(t, config)
	failed := func(s status) bool { return s.Error != "" }
	d.await("right", "analysis", func(s status) bool { return s.Analyzed > 3 })
	wrong, unreachable := d.await("wrong", "a refusal", failed).Error, d.await("absent", "a failure", failed).Error
	require.Contains(t, wrong, `refused the password for "admin"`)
	require.Contains(t, unreachable, absent.Host())
	d.get("/healthz", new(any))
	require.NoError(t, d.stop())
	require.Contains(t, d.log(), "WARN wrong: "+wrong+"; trying again in 30 s\n")

	checked, err := command(t, "check", "--connect", "--config", writeFile(t, "config.yaml", config)).CombinedOutput()
	require.Error(t, err)
	require.Equal(t, "watchd: wrong: "+wrong+"\nwatchd: absent: "+unreachable+"\n", string(checked))
	require.NotContains(t, d.log()+string(checked), "hunter")
	require.NotContains(t, d.log(), d.token)
}

func TestViewersKeepTheirPictureWhenACameraChangesSizeOrReconnects(t *testing.T) {
	t.Parallel()
	// Two recordings, one after the other, are a camera that changes its resolution.
	var joined []byte
	for _, width := range []int{320, 480} {
		for _, packet := range testcam.Generate(t, capture.H264, 40, width, 180) {
			joined = append(joined, packet.Data...)
		}
	}
	path := filepath.Join(t.TempDir(), "sizes.h264")
	require.NoError(t, os.WriteFile(path, joined, 0o600))
	clip := testcam.Load(t, path)

	for state, script := range map[string]string{"Live": ";", "Live over HTTP": noUDP} {
		t.Run(state, func(t *testing.T) {
			device := testcam.Start(t, testcam.Options{Clip: clip})
			d, b := start(t, film{path: device.URL()}.config()), newBrowser(t, script)
			b.open(d.link)
			b.awaitState(state)
			b.await(`document.querySelector("video").videoWidth === 480`)
			device.Unplug()
			b.awaitState("Offline")
			device.Plug()
			b.await(`document.querySelector("video").videoWidth === 320`)
			b.awaitState(state)
		})
	}
}
