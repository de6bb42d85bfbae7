package av

import "sync/atomic"

// What is open in C memory, which Go's own statistics do not see.
var (
	Decoders atomic.Int64
	Encoders atomic.Int64
	// Buffers are the pictures that scaling and conversion write into.
	Buffers atomic.Int64
	// Containers are the videos and devices being read, and the MP4 files being written.
	Containers atomic.Int64
)
