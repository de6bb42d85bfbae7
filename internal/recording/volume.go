package recording

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"watchd/internal/datafile"
)

const (
	// defaultFolder and diskFile are in the state folder.
	defaultFolder, diskFile = "recordings", "recordings.json"
	indexFile               = "index.db"
)

func (s *Settings) folder() string { return cmp.Or(s.Folder, filepath.Join(s.StateDir, defaultFolder)) }

// volume is the folder of recordings while it is in use. Files are reached through a handle on it,
// so when its disk is unmounted nothing lands on the disk beneath.
type volume struct {
	folder string
	root   *os.Root
	index  os.FileInfo
	db     *sql.DB
	bytes  atomic.Int64 // of the segments that are not open
	full   atomic.Bool
	pinned bool // the pins have been restored; only the chores use it

	mu      sync.Mutex // never held while the disk is used
	growing map[key]segment
}

func hasIndex(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, indexFile))
	return err == nil
}

func openVolume(settings *Settings) (_ *volume, err error) {
	v := &volume{folder: settings.folder(), growing: map[key]segment{}}
	if settings.Folder == "" {
		err = os.MkdirAll(v.folder, 0o700)
	}
	if err == nil {
		err = checkMounted(v.folder, filepath.Join(settings.StateDir, diskFile))
	}
	if err != nil {
		return nil, err
	}
	if v.root, err = os.OpenRoot(v.folder); err != nil {
		return nil, err
	}
	if err = v.openIndex(); isDamage(err) {
		v.discardIndex()
		return nil, fmt.Errorf("the index in %s was damaged, and is being made again from the files", v.folder)
	} else if err != nil {
		v.close()
		return nil, fmt.Errorf("cannot write in %s: %w; check the disk, and who owns the folder", v.folder, err)
	}
	return v, nil
}

// checkMounted refuses a folder that has been on a disk of its own, and no longer is.
func checkMounted(folder, memory string) error {
	mount, err := mountPoint(folder)
	if err != nil {
		return fmt.Errorf("%w; mount its disk, or make the folder", err)
	}
	type disk struct {
		Format int    `json:"format"`
		Folder string `json:"folder"`
		Mount  string `json:"mount"`
	}
	now, last := disk{1, folder, mount}, disk{}
	if err := datafile.ReadJSON(memory, 1, &last); errors.Is(err, datafile.ErrNewer) {
		return err
	}
	switch {
	case last.Folder == folder && len(mount) < len(last.Mount):
		return fmt.Errorf("no disk is mounted at %s; mount it, or delete %s to record without it", last.Mount, memory)
	case last != now:
		_ = datafile.WriteJSON(memory, now) // a state folder that takes no writes is a fault of its own
	}
	return nil
}

// mountPoint returns the highest folder that is on the same file system as the one given.
func mountPoint(folder string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return "", err
	}
	device := func(path string) uint64 {
		var info syscall.Stat_t
		_ = syscall.Stat(path, &info) // one that cannot be seen counts as another device
		return info.Dev
	}
	for folder != "/" && device(filepath.Dir(folder)) == device(folder) {
		folder = filepath.Dir(folder)
	}
	return folder, nil
}

// isAt reports whether a path still leads to this folder and its index.
func (v *volume) isAt(folder string) bool {
	info, err := os.Stat(filepath.Join(folder, indexFile))
	return folder == v.folder && err == nil && os.SameFile(info, v.index)
}

func (v *volume) free() int64 {
	var disk unix.Statfs_t
	if unix.Statfs(v.folder, &disk) != nil || disk.Blocks == 0 { // some network file systems do not tell
		return math.MaxInt64
	}
	return int64(disk.Bavail) * disk.Bsize
}

// discardIndex closes the volume, and has the next one index the files anew.
func (v *volume) discardIndex() {
	_ = v.db.Close()
	for _, name := range []string{indexFile, indexFile + "-wal"} {
		_ = v.root.Remove(name) // one that stays is found damaged again
	}
	v.close()
}

func (v *volume) close() {
	if v.db != nil {
		_ = v.db.Close() // each change was saved as it was made
	}
	_ = v.root.Close()
}
