package camera

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// spend adds the CPU time of some work to the camera's. Time spent waiting for a core does not count.
func (c *Camera) spend(work func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before := threadNanoseconds()
	work()
	c.cpu.Add(threadNanoseconds() - before)
}

func threadNanoseconds() int64 {
	var spent unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &spent) // Linux always has this clock
	return spent.Nano()
}
