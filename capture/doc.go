// Package capture reads video from cameras and files.
//
// [Open] reads a file as fast as it decodes, drops nothing, and gives the same frames on every run.
//
// A [Camera] is live: RTSP or RTSPS, MJPEG over HTTP, a V4L2 webcam, or a file that plays in real
// time and loops. It hands out compressed packets, which can be passed on or kept as they are,
// and it reconnects by itself. A [Decoder] turns those packets into frames.
//
// A [View] turns or stretches the picture. It travels with the packets, so it holds for every Decoder.
//
// A [Pair] joins a camera's main stream and its substream on one clock.
//
// Time is the video's clock. It starts near zero and carries on through wrapped, restarted and
// wild timestamps, loops and reconnections. No error of this package holds a password.
package capture
