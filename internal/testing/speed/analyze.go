package main

import (
	"fmt"
	"os/exec"
	"time"
)

func measureAnalyze(b *bench) error {
	clip, err := b.clip("room-720p.mp4")
	if err != nil {
		return err
	}
	commands := map[string][]string{
		"decode":    {"0", "ffmpeg", "-threads", "1", "-i", clip, "-f", "null", "-"},
		"one core":  {"0", b.watchd, "analyze", clip},
		"one file":  {"0,1", b.watchd, "analyze", clip},
		"two files": {"0,1", b.watchd, "analyze", clip, clip},
	}
	f, err := b.median(func(b *bench) (figures, error) {
		f := figures{}
		for name, command := range commands {
			began := time.Now()
			if err := exec.CommandContext(b.ctx, "taskset", append([]string{"--cpu-list"}, command...)...).Run(); err != nil {
				return nil, fmt.Errorf("%v: %w", command[1:], err)
			}
			f[name] = time.Since(began).Seconds()
		}
		return f, nil
	})
	if err != nil {
		return err
	}
	note("decoding on one core, s", f["decode"])
	note("analyze on one core, s", f["one core"])
	b.atMost("analyze over decoding", f["one core"]/f["decode"], 1.8)
	b.atMost("two files over one, on two cores", f["two files"]/f["one file"], 1.25)
	return nil
}
