package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
)

const quickH264 = " -c:v libx264 -preset ultrafast -coder 1 -bf 0 -g 50 -crf 25"

// inputs are made from the crowd's clip, each with the ffmpeg options before and after it.
var inputs = []struct{ name, before, after string }{
	{"720p", "-t 4", "-c copy"},
	{"4K", "-t 4", "-vf scale=3840:2160:flags=fast_bilinear" + quickH264},
	{"H.265", "-t 4", "-c:v libx265 -preset ultrafast"},
	{"MJPEG", "-t 4", "-c:v mjpeg -q:v 5"},
	{"60 fps", "-t 4", "-r 60" + quickH264},
	{"50 people", "-t 4", "-vf split=4,xstack=inputs=4:grid=2x2,scale=1920:1080" + quickH264},
	{"long", "-stream_loop -1", "-t 120 -c copy"},
}

// measureInputs sets analyze beside decoding, on kinds of video that it was not tuned to.
func measureInputs(b *bench) error {
	crowd, err := b.clip("crowd-720p.mp4")
	if err != nil {
		return err
	}
	video := filepath.Join(b.scratch, "input.mkv")
	for _, input := range inputs {
		args := append(strings.Fields("-y "+input.before), "-i", crowd)
		if _, err := b.once("ffmpeg", append(append(args, strings.Fields(input.after)...), video)...); err != nil {
			return err
		}
		f, err := b.median(func(b *bench) (figures, error) {
			decoding, err := b.once("ffmpeg", "-threads", "1", "-i", video, "-f", "null", "-")
			if err != nil {
				return nil, err
			}
			analysis, err := b.once(b.watchd, "analyze", video)
			return figures{"decoding": decoding.cpu.Seconds(), "analyze": analysis.cpu.Seconds(), "peak": analysis.peak}, err
		})
		if err != nil {
			return err
		}
		note(input.name+": decoding, s", f["decoding"])
		note(input.name+": analyze, s", f["analyze"])
		note(input.name+": analyze's peak, MB", f["peak"])
	}
	return nil
}

// once runs a program to its end.
func (b *bench) once(program string, args ...string) (usage, error) {
	// Linux starts a child's peak at its parent's, which fitting has raised.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		return usage{}, err
	}
	var complaint bytes.Buffer
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Stderr = &complaint
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%s: %w: %s", cmd, err, &complaint)
	}
	spent := usage{cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	if kernel, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		spent.peak = float64(kernel.Maxrss) * 1024 / 1e6
	}
	return spent, nil
}
