package daemon

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"watchd/internal/config"
	"watchd/internal/datafile"
)

// lastGoodPath is in the cache folder that systemd gives the service, and empty without one.
// The copy may hold passwords, so it stays out of the state folder and its backups.
func lastGoodPath() string {
	if folder := os.Getenv("CACHE_DIRECTORY"); folder != "" {
		return filepath.Join(folder, "last-good.yaml")
	}
	return ""
}

func (d *Daemon) keepLastGood(text []byte) {
	path := lastGoodPath()
	if kept, _ := os.ReadFile(path); path == "" || bytes.Equal(kept, text) {
		return
	}
	if err := datafile.WritePrivate(path, text); err != nil {
		d.log.Named("configuration").Warn("cannot keep a copy of the last good one: " + err.Error())
	}
}

// Resume starts the service on the last configuration that was wholly in force, when the file at
// path has failed with cause: a bad edit and then a power cut must not leave the rooms unwatched.
// Nor must a router that has not given the box its old address back.
// Where that cannot be done, it returns cause.
func Resume(path string, cause error, override func(*config.Config), logTo io.Writer) (*Daemon, error) {
	text, err := os.ReadFile(lastGoodPath())
	if err != nil {
		return nil, cause
	}
	cfg, err := config.Parse(path, text)
	if err != nil {
		return nil, cause
	}
	override(&cfg)
	d, err := newDaemon(cfg, logTo, evenIfAbsent)
	if err != nil {
		return nil, cause
	}
	d.log.Error("starting on the last good configuration: " + cause.Error())
	return d, nil
}
