package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// patience is how long anything may take to start.
const patience = 30 * time.Second

// process is a program that runs beside the measurement.
type process struct {
	*exec.Cmd
	log   string
	ended chan struct{}
}

// apart gives work a scratch folder, and afterwards removes that and ends the processes that it started.
func (b *bench) apart(work func(*bench) error) (err error) {
	inner := *b
	if inner.scratch, err = os.MkdirTemp("", "watchd-speed"); err != nil {
		return err
	}
	defer os.RemoveAll(inner.scratch)
	ctx, cancel := context.WithCancel(b.ctx)
	inner.ctx, inner.processes = ctx, nil
	err = work(&inner)
	cancel()
	for _, p := range inner.processes {
		<-p.ended
	}
	b.missed = inner.missed
	return err
}

func (b *bench) start(program string, args ...string) (*process, error) {
	log, err := os.CreateTemp(b.scratch, "log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &process{Cmd: exec.CommandContext(b.ctx, program, args...), log: log.Name(), ended: make(chan struct{})}
	p.Stdout, p.Stderr = log, log
	if err := p.Start(); err != nil {
		return nil, err
	}
	b.processes = append(b.processes, p)
	go func() {
		_ = p.Wait() // usage reports an early end
		close(p.ended)
	}()
	return p, nil
}

// usage is what a process has taken so far.
type usage struct {
	cpu       time.Duration
	megabytes float64 // resident
	peak      float64
}

func (p *process) usage() (usage, error) {
	select {
	case <-p.ended:
		log, _ := os.ReadFile(p.log)
		return usage{}, fmt.Errorf("%s ended early: %s", p.Path, log)
	default:
	}
	// This is clock_getcpuclockid(3). The times in /proc are too coarse for a viewer's cost.
	var spent unix.Timespec
	if err := unix.ClockGettime(int32(^p.Process.Pid<<3|2), &spent); err != nil {
		return usage{}, err
	}
	proc, err := procfs.NewProc(p.Process.Pid)
	if err != nil {
		return usage{}, err
	}
	status, err := proc.NewStatus()
	return usage{time.Duration(spent.Nano()), float64(status.VmRSS) / 1e6, float64(status.VmHWM) / 1e6}, err
}

// watch measures processes over the period, and calls look at its start and every two seconds.
// For each name it gives percent of a core, and the same name with " MB" and " peak".
func (b *bench) watch(processes map[string]*process, look func() error) (figures, error) {
	if err := b.sleep(b.warmUp); err != nil {
		return nil, err
	}
	before, f := map[string]usage{}, figures{}
	for began := time.Now(); ; {
		f["seconds"] = time.Since(began).Seconds()
		for name, p := range processes {
			now, err := p.usage()
			if err != nil {
				return nil, err
			}
			if _, ok := before[name]; !ok {
				before[name] = now
			}
			f[name], f[name+" MB"], f[name+" peak"] = 100*(now.cpu-before[name].cpu).Seconds()/f["seconds"], now.megabytes, now.peak
		}
		if err := look(); err != nil || f["seconds"] >= b.period.Seconds() {
			return f, err
		}
		if err := b.sleep(2 * time.Second); err != nil {
			return nil, err
		}
	}
}

func (b *bench) sleep(d time.Duration) error {
	select {
	case <-b.ctx.Done():
	case <-time.After(d):
	}
	return b.ctx.Err()
}

// await repeats try until it succeeds, or for too long.
func (b *bench) await(try func() error) error {
	for began := time.Now(); ; {
		if err := try(); err == nil || time.Since(began) > patience || b.sleep(10*time.Millisecond) != nil {
			return err
		}
	}
}

// write makes a file in the scratch folder, and returns its path.
func (b *bench) write(name, text string) (string, error) {
	path := filepath.Join(b.scratch, name)
	return path, os.WriteFile(path, []byte(text), 0o600)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
