package learning

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"go.uber.org/zap"

	"watchd/internal/datafile"
	"watchd/recognize"
)

// layer says how much of a camera's model a new version replaces.
type layer int

const (
	liveLayer layer = iota
	startLayer
	taughtLayer
)

// withCurrentKept returns a copy of the record in which the live model has a file.
func (c *Camera) withCurrentKept() (record, error) {
	r := c.record
	r.Versions = slices.Clone(r.Versions)
	// Without a file it was the base model, which an upgrade has taken away.
	if v := r.current(); !v.Kept && r.Inputs.Base == c.basePrint {
		v.Kept = true
		return r, c.saveModel(c.live.Load(), v.Version)
	}
	return r, nil
}

func (c *Camera) saveModel(model *recognize.Model, version int) error {
	return writeFrom(c.modelPath(version), model.Write)
}

// publish saves a model as the next version, and only then puts it to use.
func (c *Camera) publish(model *recognize.Model, cause string, from layer) error {
	r, err := c.withCurrentKept()
	if err != nil {
		return err
	}
	v := c.newVersion(model, r.current().Version+1, cause)
	v.Kept = true
	if err := c.saveModel(model, v.Version); err != nil {
		return err
	}
	r.Versions = append(r.Versions[max(len(r.Versions)+1-listedVersions, 0):], v)
	if from >= startLayer {
		r.Start = v.Version
	}
	if from == taughtLayer {
		r.Taught, r.Inputs, r.Bridge = v.Version, c.inputs(c.all.current()), BridgeStatus{}
	}
	for i := range len(r.Versions) - keptVersions {
		old := &r.Versions[i]
		old.Kept = old.Kept && (old.Version == r.Taught || old.Version == r.Start)
	}
	if err := c.commit(r); err != nil {
		return err
	}
	if from >= startLayer {
		c.start, c.readapt = model, true
		c.learner.Rebase(model)
	}
	if from == taughtLayer {
		c.taught = model
	}
	c.live.Store(model)
	c.settings.Use(model)
	c.show()
	c.prune()
	c.log.Info("using a new model", zap.Int("version", v.Version), zap.String("cause", cause))
	return nil
}

// commit makes a record the camera's, once it is on disk.
func (c *Camera) commit(r record) error {
	data, err := datafile.History.Encode(r)
	if err == nil {
		err = write(filepath.Join(c.dir, "history"), data)
	}
	if err == nil {
		c.record = r
		c.show()
	}
	return err
}

// prune removes the models that the record no longer names, and what a power cut left half written.
func (c *Camera) prune() {
	wanted := []string{c.modelPath(c.record.Taught), c.modelPath(c.record.Start)}
	for _, v := range c.record.Versions {
		if v.Kept {
			wanted = append(wanted, c.modelPath(v.Version))
		}
	}
	files, _ := os.ReadDir(c.dir) // what is missed now goes next time
	for _, file := range files {
		path := filepath.Join(c.dir, file.Name())
		if file.Name()[0] == '.' || filepath.Ext(path) == modelSuffix && !slices.Contains(wanted, path) {
			_ = os.Remove(path)
		}
	}
}

func write(path string, data []byte) error {
	return writeFrom(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func writeFrom(path string, contents func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return datafile.WriteFrom(path, contents)
}
