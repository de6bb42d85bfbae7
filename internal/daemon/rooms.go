package daemon

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"watchd/detect"
	"watchd/internal/datafile"
	"watchd/watch"
)

const (
	// roomsFolder, in the state folder, holds what each camera has learned of its room, under the camera's ID.
	roomsFolder = "rooms"
	// saveRoomEvery spares an SD card. A clean stop saves too.
	saveRoomEvery = time.Hour
)

// savedRoom is where and when a camera's memory was last saved.
type savedRoom struct {
	mu     sync.Mutex
	path   string // empty for a camera that never ran
	memory *watch.Memory
	at     time.Time
}

// openSecondLook loads the model that all cameras share. Without it, they run on the embedded networks.
func (d *Daemon) openSecondLook(folder string) (err error) {
	if _, err = detect.OpenSecondLook(folder); err != nil {
		folder = "off"
	}
	if d.secondLook = folder; errors.Is(err, detect.ErrNoSecondLook) {
		return nil
	}
	return cmp.Or(errors.Unwrap(err), err) // the fault's name says "second look" already
}

// recall gives a camera that has not yet run what it knew before.
func (d *Daemon) recall(f *feed) {
	f.saved.path = filepath.Join(d.Config().StateDir, roomsFolder, f.settings.ID+".room")
	var memory watch.Memory
	data, err := datafile.Read(f.saved.path)
	if err == nil {
		err = datafile.Room.Decode(data, &memory)
	}
	if err == nil {
		f.pipeline.Remember(&memory)
	} else if !errors.Is(err, fs.ErrNotExist) {
		d.log.Warn(f.Name() + ": the room is being learned afresh: " + err.Error())
	}
}

// saveRoom writes a camera's memory if it is due. In privacy mode it holds no picture.
func (f *feed) saveRoom(last bool) error {
	s := &f.saved
	s.mu.Lock()
	defer s.mu.Unlock()
	memory := f.pipeline.Memory()
	if s.path == "" || memory == nil || memory == s.memory || !last && time.Since(s.at) < saveRoomEvery && !isNews(s.memory, memory) {
		return nil
	}
	s.memory, s.at = memory, time.Now()
	kept := *memory
	if f.settings.Privacy {
		kept.Background = nil
	}
	data, err := datafile.Room.Encode(&kept)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(s.path), 0o700)); err != nil {
		return err
	}
	return datafile.WritePrivate(s.path, data)
}

// isNews reports a change that a power cut must not lose: the first map, or a closed alarm that comes or goes.
func isNews(saved, memory *watch.Memory) bool {
	return saved.Room == nil && memory.Room != nil || len(saved.Excused) != len(memory.Excused)
}

func (d *Daemon) saveRooms() {
	for _, f := range d.feeds() {
		if err := f.saveRoom(false); err != nil {
			d.log.Warn(f.Name() + ": the room's map could not be saved: " + err.Error())
		}
	}
}
