// Package watch says who is in a video or in front of a camera, what they are doing, and when someone falls.
//
// Video and Camera are all that most programs need. Each gives a Result for 12.5 frames of each second:
// the people in view, with their IDs, boxes, states and smoothed actions, and the events Fall, Down and Up.
// A program that has frames of its own gives them to a Pipeline.
//
// Boxes are in the source's pixels, and times are on the video's clock. The same file gives the same results.
package watch
