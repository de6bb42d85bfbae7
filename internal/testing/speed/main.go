// Command speed measures each of watchd's speed figures, and prints it beside its target.
// docs/speed.md gives the methods. It fails if a target is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// part is a group of figures that can be measured alone.
type part struct {
	name    string
	measure func(*bench) error
}

var parts = []part{
	{"idle", scenario{"idle-720p.mp4", judgeStill}.measure},
	{"lying", scenario{"lying-720p.mp4", judgeLying}.measure},
	{"room", scenario{"room-720p.mp4", judgeRoom}.measure},
	{"crowd", scenario{"crowd-720p.mp4", judgeCrowd}.measure},
	{"cameras", measureCameras},
	{"analyze", measureAnalyze},
	{"viewers", measureViewers},
	{"start", measureStart},
	{"fit", measureFit},
	{"inputs", measureInputs},
	{"routes", measureRoutes},
}

// bench is what the parts share.
type bench struct {
	ctx            context.Context
	watchd, clips  string
	runs           int
	warmUp, period time.Duration
	scratch        string
	processes      []*process
	missed         int
}

func main() {
	var b bench
	flag.StringVar(&b.watchd, "watchd", "bin/watchd", "the program to measure")
	flag.StringVar(&b.clips, "clips", "", "the folders that hold the clips, separated by colons")
	flag.IntVar(&b.runs, "runs", 3, "how many runs a median is taken of")
	flag.DurationVar(&b.warmUp, "warm-up", 20*time.Second, "how long a daemon runs before it is measured")
	flag.DurationVar(&b.period, "period", 40*time.Second, "how long it is then measured for")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

// run measures the named parts, or all. One that cannot be measured does not stop the rest.
func (b *bench) run(chosen []string) (err error) {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	if b.runs < 1 || slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }) {
		return fmt.Errorf("ask for one run or more, of parts among %v", names)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b.ctx = ctx
	for _, p := range parts {
		if ctx.Err() == nil && (len(chosen) == 0 || slices.Contains(chosen, p.name)) {
			fmt.Println(p.name)
			if failure := b.apart(p.measure); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", p.name, failure))
			}
		}
	}
	if b.missed > 0 {
		err = errors.Join(err, fmt.Errorf("targets missed: %d", b.missed))
	}
	return err
}

// clip finds a video in the folders.
func (b *bench) clip(name string) (string, error) {
	for _, folder := range filepath.SplitList(b.clips) {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return filepath.Abs(filepath.Join(folder, name))
		}
	}
	return "", fmt.Errorf("no folder in %q holds %s; see docs/speed.md", b.clips, name)
}
