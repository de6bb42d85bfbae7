package adapt

import (
	"errors"
	"io"
	"slices"

	"watchd/flow"
	"watchd/internal/datafile"
	"watchd/recognize"
)

// state is a learner's memory, less the stretches that follow it in the file, with what is needed to read it once its base model is gone.
type state struct {
	Descriptor  []flow.Group
	Mean, Scale []float32
	Memory      memory
}

// Write writes what the learner has kept, for Restore: about 1 MB for each action seen.
// Stretches that are still open are left out.
func (l *Learner) Write(w io.Writer) error {
	l.memory.recall()
	head := state{l.base.Descriptor, l.base.Mean, l.base.Scale, l.memory}
	head.Memory.Stretches = nil
	return datafile.WriteList(datafile.Learner, w, head, l.memory.Stretches)
}

// Restore returns the learner that Write wrote. base may differ from the one that it had, as with Rebase.
func Restore(base *recognize.Model, data []byte) (*Learner, error) {
	var s state
	stretches, err := datafile.DecodeList[stretch](datafile.Learner, data, &s)
	if err != nil {
		return nil, err
	}
	s.Memory.Stretches = stretches
	channels := flow.ChannelsOf(s.Descriptor)
	if channels <= 0 || len(s.Mean) != channels || len(s.Scale) != channels || slices.ContainsFunc(s.Memory.Stretches, func(k stretch) bool {
		return len(k.Rows)%channels != 0 || len(k.Rows) < flow.T*channels
	}) {
		return nil, errors.New("the learner's state is damaged: its parts do not agree")
	}
	l := New(base)
	l.memory = s.Memory
	l.memory.repack(&recognize.Model{Descriptor: s.Descriptor, Mean: s.Mean, Scale: s.Scale}, base)
	return l, nil
}
