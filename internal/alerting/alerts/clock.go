package alerts

import "golang.org/x/sys/unix"

// clockIsSynchronised asks the kernel whether a time service keeps the clock right.
// Setting the clock by hand undoes that.
func clockIsSynchronised() bool {
	state, err := unix.Adjtimex(&unix.Timex{})
	return err == nil && state != unix.TIME_ERROR
}
