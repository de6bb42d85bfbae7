package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
)

// motionConfig has watchd's analysis rate and saves nothing: the least that Motion can be asked to do.
const motionConfig = `
netcam_url %s
netcam_params rtsp_transport=tcp,capture_rate=26
width 1280
height 720
framerate 12
picture_output off
movie_output off
webcontrol_port 0
stream_port 0
target_dir %s
`

// scenario is a 720p clip that watchd, Motion and a bare decoder read at once.
type scenario struct {
	clip  string
	judge func(*bench, figures)
}

func (s scenario) measure(b *bench) error {
	clip, err := b.clip(s.clip)
	if err != nil {
		return err
	}
	f, err := b.median(func(b *bench) (figures, error) { return b.besidePeers(clip) })
	if err != nil {
		return err
	}
	if f["people in the file"], err = b.peopleIn(clip); err != nil {
		return err
	}
	note("watchd, % of a core", f["watchd"])
	note("Motion, % of a core", f["motion"])
	note("decoding, % of a core", f["decode"])
	s.judge(b, f)
	return nil
}

func judgeStill(b *bench, f figures) {
	b.atMost("watchd over Motion", f["over motion"], 0.5)
	note("memory, MB", f["watchd MB"])
}

func judgeLying(b *bench, f figures) {
	judgeStill(b, f)
	b.atLeast("people", f["people"], 1)
}

func judgeRoom(b *bench, f figures) {
	b.atMost("watchd over Motion", f["over motion"], 1)
	b.atMost("memory, MB", f["watchd MB"], 180)
	judgeWork(b, f)
}

func judgeCrowd(b *bench, f figures) {
	b.atMost("watchd over decoding", f["over decode"], 2.5)
	note("memory, MB", f["watchd MB"])
	judgeWork(b, f)
}

func judgeWork(b *bench, f figures) {
	b.atLeast("frames analysed a second", f["rate"], 12)
	note("people", f["people"])
	b.atMost("difference from the people that analyze finds, %", 100*math.Abs(f["people"]/f["people in the file"]-1), 20)
}

func (b *bench) besidePeers(clip string) (figures, error) {
	url, err := b.serve(clip)
	if err != nil {
		return nil, err
	}
	config, err := b.write("motion.conf", fmt.Sprintf(motionConfig, url, b.scratch))
	if err != nil {
		return nil, err
	}
	decode, err := b.start("ffmpeg", "-threads", "1", "-rtsp_transport", "tcp", "-i", url, "-f", "null", "-")
	if err != nil {
		return nil, err
	}
	motion, err := b.start("motion", "-n", "-c", config)
	if err != nil {
		return nil, err
	}
	d, err := b.startDaemon("state", "--source", url)
	if err != nil {
		return nil, err
	}
	var w work
	f, err := b.watch(map[string]*process{"decode": decode, "motion": motion, "watchd": d.process}, func() error { return w.look(d) })
	if err != nil {
		return nil, err
	}
	w.addTo(f)
	f["over motion"], f["over decode"] = f["watchd"]/f["motion"], f["watchd"]/f["decode"]
	return f, nil
}

// peopleIn returns the mean number of tracks that analyze finds in a clip.
func (b *bench) peopleIn(clip string) (float64, error) {
	out, err := exec.CommandContext(b.ctx, b.watchd, "analyze", clip).Output()
	if err != nil {
		return 0, fmt.Errorf("analyze %s: %w", clip, err)
	}
	var people, frames float64
	for text := range bytes.Lines(out) {
		var line struct {
			Type   string
			Tracks []struct{}
		}
		if err := json.Unmarshal(text, &line); err != nil {
			return 0, err
		}
		if line.Type == "frame" {
			people, frames = people+float64(len(line.Tracks)), frames+1
		}
	}
	return people / frames, nil
}
