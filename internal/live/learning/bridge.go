package learning

import (
	"context"
	"fmt"
	"slices"
	"time"

	"watchd/adapt"
	"watchd/flow"
	"watchd/recognize"
	"watchd/viewbridge"
	"watchd/watch"
)

const (
	// Bridges fall due after half a minute of a person in view, then at doubling intervals up to four hours' worth.
	firstBridge, longestBridgeInterval = 375, 180_000
	// followSource is how soon after a bridge a source's new model brings another.
	followSource = time.Hour
	// A bridge is worth a change of model if it removes leastGain of the disagreements.
	leastGain = 0.1
)

const (
	// bridgeWeight is the most that the bridged windows weigh, beside 1 for the training data.
	bridgeWeight = 2
	// bridgePrior is how many clips of an action earn it half of its full say.
	bridgePrior = 2
)

// BridgeStatus is a camera's bridge as the API shows it.
type BridgeStatus struct {
	Sources []string `json:"sources"`
	Mode    string   `json:"mode"`
	Pairs   int      `json:"pairs"`
	// Agreement is with the sources, on pairs that the bridge did not learn from. Without
	// those it is the validation score.
	AgreementBefore float64           `json:"agreement_before"`
	AgreementAfter  float64           `json:"agreement_after"`
	InUse           bool              `json:"in_use"`
	Reason          string            `json:"reason"`
	Parts           []viewbridge.Part `json:"parts"`
}

// bridge is what a target camera gathers from its sources.
type bridge struct {
	target  *Camera
	sources []*Camera
	pairers []*viewbridge.Pairer // by source
	pairs   pairs

	seen, dueAt int // the target's windows
	// The last attempt: when, and with which of the target's taught versions and the sources' live ones.
	last             time.Time
	taught, versions int
}

func (b *bridge) status() *BridgeStatus {
	s := b.target.record.Bridge
	s.Sources, s.Pairs = b.target.settings.Sources, b.pairs.Found
	if s.Mode == "" {
		s.Mode, s.Reason = "waiting", "the camera has not yet seen enough of people"
	}
	if s.Parts == nil {
		s.Parts = []viewbridge.Part{}
	}
	return &s
}

func (b *bridge) sourceVersions() (sum int) {
	for _, source := range b.sources {
		sum += source.record.current().Version
	}
	return sum
}

func (b *bridge) due() bool {
	record := &b.target.record
	rebuilt := record.Bridge.Mode == "" && record.Taught != b.taught
	return b.seen >= b.dueAt || rebuilt || !b.last.IsZero() && time.Since(b.last) > followSource && b.versions != b.sourceVersions()
}

// learn makes a bridge, and puts it to use if it beats the camera's own model and passes the guard.
func (b *bridge) learn(ctx context.Context) error {
	c := b.target
	b.dueAt = b.seen + min(max(b.seen, firstBridge), longestBridgeInterval)
	b.last, b.taught, b.versions = time.Now(), c.record.Taught, b.sourceVersions()
	task, heldOut := b.task()
	if len(task.Target) < viewbridge.LeastClips {
		return nil
	}
	defer c.saveMemory()
	status := BridgeStatus{Mode: task.Mode()}
	model, refusal := b.candidate(ctx, task, heldOut, &status)
	if ctx.Err() != nil {
		b.dueAt = b.seen // a change of configuration only puts it off
		return context.Cause(ctx)
	}
	was, cause := c.record.Bridge, "bridged"
	if refusal != nil {
		c.refuse(fmt.Errorf("bridge: %w", refusal))
		status.Reason = "not put to use: " + refusal.Error()
		if was.InUse && accuracy(c.start, heldOut) >= accuracy(c.taught, heldOut) {
			status, status.Reason = was, "the last bridge stays, as a newer one was refused: "+refusal.Error()
		}
		if was.InUse == status.InUse {
			c.record.Bridge = status
			return c.commit(c.record)
		}
		// The bridge in use was judged on less, and has turned out worse than none.
		model, cause = c.taught, "repair"
		status.Reason = "the last bridge was withdrawn, as it agrees with the sources less than the camera's own model does"
	}
	status.InUse = refusal == nil
	c.record.Bridge = status
	err := c.publish(model, cause, startLayer)
	if err != nil {
		c.record.Bridge = was
	}
	return err
}

func (b *bridge) candidate(ctx context.Context, task viewbridge.Task, heldOut []recognize.Example, status *BridgeStatus) (*recognize.Model, error) {
	learned, err := viewbridge.Learn(ctx, task)
	if err != nil {
		return nil, err
	}
	guard := adapt.Guard{Reference: task.Own, Labelled: b.target.checks(task.Own)}
	status.Parts = learned.Parts
	if heldOut == nil {
		chosen := slices.IndexFunc(learned.Parts, func(p viewbridge.Part) bool { return p.Chosen })
		if status.AgreementBefore, status.AgreementAfter = learned.Parts[0].Score, learned.Parts[chosen].Score; chosen == 0 {
			return nil, learned.Refusal()
		}
		var recent []flow.Window
		for _, clip := range task.Target {
			recent = append(recent, clip.Windows[0], clip.Windows[len(clip.Windows)-1])
		}
		guard.Recent = slices.Values(recent)
	}
	var model *recognize.Model
	for _, step := range []float64{1, 0.3, 0.1} {
		if model, err = refit(ctx, task.Own, learned.Target, step); err != nil {
			return nil, err
		}
		if err = guard.Check(model); err == nil {
			break
		}
	}
	if heldOut != nil {
		status.AgreementBefore, status.AgreementAfter = accuracy(task.Own, heldOut), accuracy(model, heldOut)
		if err == nil && status.AgreementAfter-status.AgreementBefore <= leastGain*(1-status.AgreementBefore) {
			err = fmt.Errorf("it agrees with the sources on %.0f%% of the held-out windows, and the camera's own model on %.0f%%: too small a gain", 100*status.AgreementAfter, 100*status.AgreementBefore)
		}
	}
	return model, err
}

// refit gives a model the paper's update on the bridged clips. Training afresh would throw
// away the far larger training set that its P and s stand for. Falls keep their own learners.
func refit(ctx context.Context, own *recognize.Model, clips []viewbridge.Clip, step float64) (*recognize.Model, error) {
	// A fall that the source missed must not be learned as something else.
	clips = slices.DeleteFunc(slices.Clone(clips), func(clip viewbridge.Clip) bool {
		action, _ := opinion(own, clip.Windows)
		return action == watch.Fall && clip.Label != watch.Fall
	})
	counts := map[string]float64{}
	var added []string
	for _, clip := range clips {
		if counts[clip.Label]++; counts[clip.Label] == 1 && own.Class(clip.Label) < 0 {
			added = append(added, clip.Label)
		}
	}
	// Reference windows make up what the camera lacks of an action, so that all weigh the same.
	each, examples := step*bridgeWeight/float64(len(own.Classes)), own.References()
	for i, e := range examples {
		examples[i].Weight = float32(each * bridgePrior / (counts[e.Label] + bridgePrior) / float64(len(own.Bank[own.Class(e.Label)])))
	}
	for _, clip := range clips {
		examples = append(examples, examplesOf(clip.Windows, clip.Label, each/(counts[clip.Label]+bridgePrior))...)
	}
	model := updated(own, examples, func(action string) bool { return action != watch.Fall })
	if len(added) > 0 {
		var err error
		if model, err = model.Relearn(ctx, examples, added); err != nil {
			return nil, err
		}
	}
	return anchored(model, own, func(string) bool { return false }), nil
}
