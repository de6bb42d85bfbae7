package learning

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"watchd/internal/datafile"
	"watchd/recognize"
)

// Folder holds all that was learned, in the state folder.
const Folder = "learning"

const (
	// keptVersions have their files kept, at a few megabytes each, and listedVersions their entries.
	keptVersions, listedVersions = 5, 500
	modelSuffix                  = ".model"
)

// Version is one model that a camera has used.
type Version struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Cause   string    `json:"cause"`
	// Reference is its accuracy on the base model's reference windows.
	Reference float64 `json:"reference"`
	// Kept says that the camera can be rolled back to it.
	Kept bool `json:"kept"`
}

// record is a camera's history. A version's file is written first, so writing the record is what makes it count.
type record struct {
	Versions []Version // the last is live
	// Taught and Start are the versions that hold those layers. 0 is the base model, which needs no file.
	Taught, Start int
	Inputs        inputs
	Frozen        bool
	Refused       int
	LastRefusal   string
	Bridge        BridgeStatus
}

// inputs identifies what the layers were built from.
type inputs struct {
	Base     uint64
	Settings string
	// Count and Sum are of the lessons' ids.
	Count, Sum int64
}

func (c *Camera) inputs(lessons []*lesson) inputs {
	in := inputs{Base: c.basePrint, Settings: fmt.Sprint(c.settings.Adapt, c.sources)}
	for _, l := range c.lessonsAmong(lessons) {
		in.Count, in.Sum = in.Count+1, in.Sum+l.ID
	}
	return in
}

func fingerprint(m *recognize.Model) uint64 {
	hash := fnv.New64a()
	for c, learners := range m.Learners {
		data := []byte(m.Classes[c])
		for _, l := range learners {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(l.Weights[recognize.Inputs-1]))
		}
		hash.Write(data)
	}
	return hash.Sum64()
}

func (r *record) current() *Version { return &r.Versions[len(r.Versions)-1] }

// restore loads the history and its models. If one is unreadable, all are built again from the base and the lessons.
func (c *Camera) restore() {
	c.load("history", func(data []byte) error { return datafile.History.Decode(data, &c.record) })
	base := c.settings.Base
	if len(c.record.Versions) == 0 {
		c.record = c.firstRecord()
	}
	loaded := map[int]*recognize.Model{0: base}
	read := func(version int) *recognize.Model {
		if loaded[version] == nil {
			model, err := recognize.Load(c.modelPath(version))
			if reflect.DeepEqual(model, base) {
				model = base // which the cameras share
			}
			if loaded[version] = cmp.Or(model, base); err != nil {
				c.log.Warn("building the model again: " + err.Error())
				c.record.Inputs, c.record.Frozen = inputs{Base: c.basePrint}, false
			}
		}
		return loaded[version]
	}
	c.taught, c.start = read(c.record.Taught), read(c.record.Start)
	c.live.Store(base)
	if v := c.record.current(); v.Kept {
		c.live.Store(read(v.Version))
	}
}

// firstRecord returns the history of a camera that has none. If one was lost, the models that
// it left can still be rolled back to, and their numbers are not given out again.
func (c *Camera) firstRecord() record {
	r := record{Inputs: c.inputs(nil)}
	files, _ := os.ReadDir(c.dir) // a new camera has no folder
	for _, file := range files {
		if number, err := strconv.Atoi(strings.TrimSuffix(file.Name(), modelSuffix)); err == nil && number > 0 {
			if model, err := recognize.Load(c.modelPath(number)); err == nil {
				v := c.newVersion(model, number, "repair")
				v.Kept = true
				r.Versions = append(r.Versions, v)
			}
		}
	}
	slices.SortFunc(r.Versions, func(a, b Version) int { return a.Version - b.Version })
	number, cause := 1, "start"
	if len(r.Versions) > 0 {
		number, cause = r.current().Version+1, "repair"
	}
	r.Versions = append(r.Versions, c.newVersion(c.settings.Base, number, cause))
	return r
}

func (c *Camera) modelPath(version int) string {
	return filepath.Join(c.dir, strconv.Itoa(version)+modelSuffix)
}

func (c *Camera) newVersion(model *recognize.Model, number int, cause string) Version {
	v := Version{Version: number, Time: time.Now().Truncate(time.Second), Cause: cause}
	right, all := 0.0, 0.0
	for run, window := range recognize.UnpackEach(c.settings.Base.ReferenceRuns()) {
		right, all = right+accuracy(model, examplesOf(rows(model.Widen(window)).windows(), run.Label, 1)), all+1
	}
	v.Reference = right / max(all, 1)
	return v
}
