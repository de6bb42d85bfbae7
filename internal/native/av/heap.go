package av

/*
#include <malloc.h>

// glibc gives each thread a heap of its own, and each heap keeps the room of the largest codec
// that it ever held. Goroutines wander over all threads, so that would add up for hours.
// This must run before Go starts any.
__attribute__((constructor)) static void share_one_heap(void) { mallopt(M_ARENA_MAX, 1); }
*/
import "C"

// ReleaseMemory gives the system back what closed codecs have left free.
func ReleaseMemory() { C.malloc_trim(0) }
