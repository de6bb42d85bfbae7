package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/datafile"
	"watchd/internal/identity"
	"watchd/internal/live/learning"
)

// claimState keeps other daemons out of a state folder until it is closed or the process ends.
// Two would send each other's alerts, and overwrite each other's models. It refuses a folder
// that holds anything of a newer format, and so comes before the first write there.
func claimState(folder string) (io.Closer, error) {
	claim, err := os.Open(folder)
	if errors.Is(err, fs.ErrNotExist) || diskFault(err) { // it could not be made, or read
		return io.NopCloser(nil), nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot open the state folder: %w", err)
	}
	// A file system without locks is no reason to leave a room unwatched.
	if err := syscall.Flock(int(claim.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		_ = claim.Close()
		return nil, fmt.Errorf("another watchd is using the state folder %s; stop it, or choose another with --state or state_dir", folder)
	}
	if err := cmp.Or(store.CheckFormat(folder), datafile.CheckFolder(filepath.Join(folder, learning.Folder)), datafile.CheckFolder(filepath.Join(folder, roomsFolder))); err != nil {
		return nil, errors.Join(err, claim.Close())
	}
	return claim, nil
}

// sweepState removes the models, lessons and maps that a power cut left half written.
func sweepState(folder string) {
	datafile.Sweep(filepath.Join(folder, learning.Folder))
	datafile.Sweep(filepath.Join(folder, roomsFolder))
}

// diskFault tells a disk that has failed or filled up, on which watchd runs, from a folder that was badly chosen.
func diskFault(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{syscall.EROFS, syscall.ENOSPC, syscall.EDQUOT, syscall.EIO}, errno)
}

func openIDs(folder string) (*identity.Registry, error) {
	_, err := os.Stat(filepath.Join(folder, store.File))
	return identity.Recover(folder, err == nil)
}

// adopt keeps the IDs of a configuration that is being put in force.
func (d *Daemon) adopt(cfg *config.Config) {
	d.ids.Adopt(cfg)
	_ = d.ids.Save() // upkeep tries again, and tells of a failure
}
