package daemon

import (
	"bytes"
	"io"
	"net"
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

// Resume starts the daemon all the same, when the file at path has failed with cause: a bad edit and
// then a power cut must not leave the rooms unwatched. Nor must a router that has not given the box
// its old address back, a lost secret or a broken certificate. It prefers the last configuration
// that was wholly in force, and then one that does without some secrets.
// Where neither leaves a camera to watch, it returns cause.
func Resume(path string, cause error, override func(*config.Config), logTo io.Writer) (*Daemon, error) {
	for _, try := range []struct {
		file    string
		lacking bool
	}{{lastGoodPath(), false}, {path, true}, {lastGoodPath(), true}} {
		cfg, err := config.ParseLacking(path, readAgain(try.file), func(string) bool { return try.lacking })
		if err != nil || try.lacking && (len(cfg.Missing) == 0 || len(cfg.Cameras) == 0) {
			continue
		}
		override(&cfg)
		sockets := net.ListenConfig{}
		if try.file != path {
			sockets = evenIfAbsent
			if checkCertificate(&cfg) != nil {
				cfg.TLS = config.TLS{Enabled: new(true)} // the generated one serves
			}
		}
		if d, err := newDaemon(cfg, logTo, sockets); err == nil {
			if try.file != path {
				d.log.Error("starting on the last good configuration: " + cause.Error())
			}
			return d, nil
		}
	}
	return nil, cause
}

// readAgain returns nothing, which is no valid configuration, for a pipe or a file that cannot be read.
func readAgain(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := datafile.Read(path)
	return text
}
