// Package progress shows a command's progress and warnings on standard error.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// steps is the bar's resolution.
const steps = 1000

// Bar is a progress bar that shows only on a terminal. It is safe for concurrent use.
type Bar struct {
	out   io.Writer
	total float64

	mutex sync.Mutex
	done  float64
	bar   *progressbar.ProgressBar // nil off a terminal
}

// Start returns a bar that is full once total has been added to it.
func Start(out io.Writer, title string, total int) *Bar {
	b := &Bar{out: out, total: float64(max(total, 1))}
	if isTerminal(out) {
		b.bar = progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(title),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	return b
}

// Add moves the bar on. A bar that cannot be drawn is no reason to stop the work.
func (b *Bar) Add(amount float64) {
	if b.bar == nil {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.done += amount
	_ = b.bar.Set(min(int(steps*b.done/b.total), steps-1))
}

// Warn prints a line where the bar was.
func (b *Bar) Warn(warning error) { _, _ = fmt.Fprintln(b.Beside(b.out), "watchd:", warning) }

// Beside returns a writer of whole lines that do not run into the bar, should they share its terminal.
func (b *Bar) Beside(out io.Writer) io.Writer { return beside{b, out, isTerminal(out)} }

type beside struct {
	*Bar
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
func (b *Bar) Close() {
	if b.bar != nil {
		_ = b.bar.Finish()
	}
}
