// Package viewbridge carries labelled actions from source cameras to a target camera that
// sees them from another angle.
//
// It implements Li and Zickler, "Discriminative Virtual Views for Cross-View Action
// Recognition" (CVPR 2012): for each action, a path of linear projections from the source's
// view to the target's is turned to maximise the mutual information between its features and
// the label, and a multiple-kernel SVM classifies those features. The target's clips may be
// unlabelled, partly labelled, paired with a source's, or any mixture.
//
// [Learn] sets the virtual views beside plain baselines, and labels the target's clips by
// whichever validates best. [Bridge.Fit] then trains an ordinary model on them. A [Pairer]
// finds pairs in two live cameras.
//
// Samples are rows of a matrix, so the paper's Aᵀx is xA here.
package viewbridge
