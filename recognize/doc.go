// Package recognize names the action in a window, by L2Boost with linear temporal models
// (Ribeiro, Moreno and Santos-Victor, "Unsupervised and Online Update of Boosted Temporal
// Models", section II).
//
// Each round fits a least-squares model of one channel's ten values to the residual, adds it
// to the class's score F, and clips F to [−1, 1]. Classes are one against all, and weigh the
// same however many examples each has. [Options] lists the departures from the paper, and
// how to turn each off.
//
// A [Model] is an immutable value. Its file holds all that adapting needs: the descriptor's
// layout, each learner's P and s, and a bank of reference windows.
package recognize
