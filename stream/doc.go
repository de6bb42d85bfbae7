// Package stream shows a camera to viewers, with a box on each person.
//
// A Stream takes one camera's packets, frames and labels, and never makes it wait.
// WebRTC serves Streams to browsers and WHEP players; ServeMP4 is the way for a
// browser that WebRTC cannot reach.
//
// The camera's own H.264 is passed on, and the boxes travel beside it as JSON, stamped
// with the time of their frame. An encoder runs only while a viewer needs it: for a
// source that browsers cannot play, for burned-in boxes, and from the moment a viewer
// joins or loses its place until the camera's next key frame. That last use is why the
// first picture does not depend on how far apart key frames are.
//
// Sound goes only to the viewers who ask for it, and is converted for each of them.
//
// Times are on the video's clock, which must go on growing across reconnections.
package stream
