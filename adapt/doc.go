// Package adapt improves a model on one camera's unlabelled windows.
//
// It builds on UAL2Boost (Ribeiro, Moreno and Santos-Victor, "Unsupervised and Online Update
// of Boosted Temporal Models"): each weak learner keeps P = XᵀX and s = XᵀU, so new windows
// can be added without the old, and the model's own answers serve as their labels.
//
// [Published] is that rule exactly. [Learner] is the rule that is safe to leave on: it
// corrects for the camera's offset, labels whole stretches of a track, weighs every action
// alike, and always starts again from the trained P and s. A [Guard] decides whether a
// candidate model, from here or elsewhere, may be put to use.
package adapt
