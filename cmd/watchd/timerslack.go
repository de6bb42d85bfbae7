package main

// This file lets the kernel end the program's timed waits a few milliseconds late. Waits for the
// network or for another goroutine are as prompt as ever.
//
// Whenever a goroutine has work, Go's monitor thread wakes every 20 µs for the first millisecond.
// A camera brings a short burst of work with each frame, so that came to 500 wake-ups a second,
// and cost as much as finding people. A thread inherits its slack, and the monitor starts before
// any Go code runs, so only a C constructor is early enough.

/*
#include <sys/prctl.h>

// Longer than most frames take, and far too short to see in a video.
#define SLACK_NANOSECONDS 5000000UL

__attribute__((constructor)) static void loosen_timers(void) {
	prctl(PR_SET_TIMERSLACK, SLACK_NANOSECONDS);
}
*/
import "C"
