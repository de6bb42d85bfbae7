package config

import "time"

// What a camera records.
const (
	RecordEvents = "events"
	RecordPeople = "people"
	RecordAlways = "always"
)

// Records reports whether the camera keeps more than the clips of events.
func (c *Camera) Records() bool { return c.Record == RecordPeople || c.Record == RecordAlways }

// Recording says where the cameras that record people, or always, keep their video, and for how long.
type Recording struct {
	Folder  string    `yaml:"folder" doc:"The folder, which must exist and may be on another disk. The default is in the state folder."`
	Keep    *Duration `yaml:"keep" want:"a time with its unit, such as 7d" doc:"How long recordings are kept. Those around an event last as long as the event."`
	MaxSize Bytes     `yaml:"max_size" want:"a size with its unit, such as 500GB" doc:"The most room for recordings. By default only min_free limits them."`
	MinFree Bytes     `yaml:"min_free" want:"a size with its unit, such as 1GB" doc:"The room that they leave on the disk."`
}

var defaultRecording = Recording{MinFree: 1e9}

// Age returns how long recordings are kept.
func (r Recording) Age() time.Duration { return r.Keep.Or(7 * 24 * time.Hour) }

func (r *Recording) check() (key string, err error) { return "keep", atLeastASecond(r.Keep) }
