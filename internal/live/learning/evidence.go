package learning

import (
	"slices"

	"watchd/flow"
	"watchd/recognize"
	"watchd/viewbridge"
)

const (
	// sure is the probability at which a source's answer serves as a label.
	sure = 0.5
	// One in heldOutShare labelled pairs is kept back to judge the bridge, if that makes leastHeldOut.
	heldOutShare, leastHeldOut = 4, 3
)

// task returns what there is to learn from, and the target's windows of some pairs that it leaves out.
func (b *bridge) task() (task viewbridge.Task, heldOut []recognize.Example) {
	c := b.target
	task.Own = c.taught
	var actions []string
	for _, source := range b.sources {
		actions = append(actions, source.Model().Classes...)
		task.Sources = append(task.Sources, viewbridge.Source{Clips: source.knowledge(task.Own)})
	}
	for _, clip := range c.performed(task.Own) {
		if slices.Contains(actions, clip.Label) {
			task.Target = append(task.Target, clip)
		}
	}
	for _, windows := range c.sample() {
		task.Target = append(task.Target, viewbridge.Clip{Windows: windows})
	}
	for k, source := range b.sources {
		pairs, targets := b.labelledPairs(source)
		labelled, turn := 0, 0
		for _, p := range pairs {
			labelled += min(len(p.Label), 1)
		}
		for i, p := range pairs {
			if turn += min(len(p.Label), 1); p.Label != "" && turn%heldOutShare == 0 && labelled >= heldOutShare*leastHeldOut {
				heldOut = append(heldOut, examplesOf(targets[i], p.Label, 1)...)
				continue
			}
			task.Sources[k].Pairs = append(task.Sources[k].Pairs, viewbridge.Pair{Clip: p, Target: len(task.Target)})
			task.Target = append(task.Target, viewbridge.Clip{Windows: targets[i]})
		}
	}
	return task, heldOut
}

// labelledPairs returns both views of a source's pairs. One has a label where the source is
// sure of it, and surer than the target is of another: the source's view is not always the better.
func (b *bridge) labelledPairs(source *Camera) (clips []viewbridge.Clip, targets [][]flow.Window) {
	for i, p := range b.pairs.Kept {
		if p.Source != source.id {
			continue
		}
		clip, target := viewbridge.Clip{Windows: b.pairs.windows(i, viewbridge.SourceSide)}, b.pairs.windows(i, viewbridge.TargetSide)
		theirs, probability := opinion(source.Model(), clip.Windows)
		if ours, rival := opinion(b.target.taught, target); probability >= sure && (ours == theirs || probability > rival) {
			clip.Label = theirs
		}
		clips, targets = append(clips, clip), append(targets, target)
	}
	return clips, targets
}

// knowledge returns a source's labelled clips, as the target's model reads them: its
// reference windows, its lessons, and what it has seen and is sure of.
func (c *Camera) knowledge(reader *recognize.Model) []viewbridge.Clip {
	clips, model := c.performed(reader), c.Model()
	add := func(windows []flow.Window, label string) {
		clips = append(clips, viewbridge.Clip{Windows: rows(reader.Widen(rowsOf(windows))).windows(), Label: label})
	}
	for _, e := range model.References() {
		add([]flow.Window{e.Window}, e.Label)
	}
	for _, windows := range c.sample() {
		if action, probability := opinion(model, windows); probability >= sure {
			add(windows, action)
		}
	}
	return clips
}

// performed returns the clips that the user labelled on this very camera.
func (c *Camera) performed(reader *recognize.Model) (clips []viewbridge.Clip) {
	for _, l := range c.all.current() {
		if l.Camera == c.id && l.Kind != kindWrong {
			for _, windows := range l.clips(reader) {
				clips = append(clips, viewbridge.Clip{Windows: windows, Label: l.Action})
			}
		}
	}
	return clips
}
