// Package flow describes how a tracked person looks and moves.
//
// Each frame of a track gives a row of channels, from a square crop about its box and the
// dense optical flow to the next frame. The first 512 are those of Ribeiro, Moreno and
// Santos-Victor ("Unsupervised and Online Update of Boosted Temporal Models", section IV-A):
// histograms of the gradient and the flow in 16 polar regions. The rest are the same in a
// mirror, and some carry the last few seconds. [Groups] lists them.
//
// A [Ring] holds a track's last [T] rows, its [Window]. Rows are one [Step] apart on the
// video's clock, and flow is in body sizes a second, so neither the frame rate nor the
// distance changes a window much. Nothing is allocated once a track has its ring.
package flow
