// Package detect finds the people in a fixed camera's frames, and follows each under one ID.
//
// A Tracker learns the background, and runs a small embedded network on the picture and its
// foreground: where someone is tracked, where something else moves, and on a slow sweep of the
// whole frame. Boxes are in source pixels, and time is the video's clock. The same frames give
// the same tracks. Once running, a Tracker does not allocate.
//
// Matching in two passes of confidence follows Zhang et al., "ByteTrack" (2022). The background
// is Manzanera and Richefeu's sigma-delta filter (2004).
package detect
