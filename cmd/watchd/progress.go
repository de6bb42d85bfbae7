package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressSteps is the bar's resolution.
const progressSteps = 1000

// progressBar shows only on a terminal. It is safe for concurrent use.
type progressBar struct {
	out   io.Writer
	total float64

	mutex sync.Mutex
	done  float64
	bar   *progressbar.ProgressBar // nil off a terminal
}

// startProgress returns a bar that is full once total has been added to it.
func startProgress(out io.Writer, title string, total int) *progressBar {
	b := &progressBar{out: out, total: float64(max(total, 1))}
	if isTerminal(out) {
		b.bar = progressbar.NewOptions(progressSteps,
			progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(title),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	return b
}

// Add moves the bar on. A bar that cannot be drawn is no reason to stop the work.
func (b *progressBar) Add(amount float64) {
	if b.bar == nil {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.done += amount
	_ = b.bar.Set(min(int(progressSteps*b.done/b.total), progressSteps-1))
}

// Warn prints a line where the bar was.
func (b *progressBar) Warn(warning error) { _, _ = fmt.Fprintln(b.Beside(b.out), "watchd:", warning) }

// Beside returns a writer of whole lines that do not run into the bar, should they share its terminal.
func (b *progressBar) Beside(out io.Writer) io.Writer { return beside{b, out, isTerminal(out)} }

type beside struct {
	*progressBar
	to     io.Writer
	shared bool
}

func (b beside) Write(lines []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.bar != nil && b.shared {
		_ = b.bar.Clear()
	}
	return b.to.Write(lines)
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Close takes the bar off the screen.
func (b *progressBar) Close() {
	if b.bar != nil {
		_ = b.bar.Finish()
	}
}
