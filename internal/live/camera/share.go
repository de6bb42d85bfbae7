package camera

import (
	"sync/atomic"
	"time"
)

const (
	// occupiedFor is how long a camera keeps its claim on the CPU after it last showed someone.
	occupiedFor = 10 * time.Second
	// yieldFor is how long the other cameras hold back after an occupied one was late.
	yieldFor = 5 * time.Second
	// longestSkip is the longest wait for a key frame that an empty camera may sit out without decoding.
	longestSkip = 4 * time.Second
)

// Share lets the cameras of one box give way to those that show people. The zero value is ready.
type Share struct {
	turns   turns
	claimed atomic.Pointer[time.Time] // when an occupied camera was last late
}

// pace is how a camera treats a packet.
type pace struct {
	// spacing is the least time between analysed frames.
	spacing time.Duration
	// yielding says that the spacing is for another camera's sake, and would end if someone came into view.
	yielding bool
	// skip says not to decode at all until the next key frame, and skipKey that a newer one than this has come.
	skip, skipKey bool
}

// pace decides on a packet that has waited. A camera with people in view spaces its frames only when it is
// late itself. An empty one does so for the others too, and catches up by skipping, since decoding is most of its cost.
func (s *Share) pace(now time.Time, waited, keyInterval time.Duration, occupied bool) pace {
	own := pace{spacing: spacing(waited)}
	if occupied {
		if waited > tolerableLag {
			s.claimed.Store(&now)
		}
		return own
	}
	claimed := s.claimed.Load()
	contested, patience := claimed != nil && now.Sub(*claimed) < yieldFor, tolerableLag+2*maxBlindTime
	if contested {
		own, patience = pace{spacing: maxBlindTime, yielding: own.spacing == 0}, tolerableLag
	}
	own.skip = waited > patience && keyInterval > 0 && keyInterval <= longestSkip
	own.skipKey = own.skip && waited > keyInterval+tolerableLag
	return own
}
