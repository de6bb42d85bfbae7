// Package identity gives the box and each camera an ID that outlasts its name.
//
// A camera's ID is the first name that it had, with a number if another camera had that name
// before it. So all that was stored under names, before there were IDs, is already under IDs.
// An ID is safe as a file's name, and is never given to another camera.
package identity

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"watchd/internal/config"
	"watchd/internal/datafile"
)

// File holds the IDs, in the state folder.
const File = "identity.json"

const format = 1

// record is the file's contents.
type record struct {
	Format int    `json:"format"`
	Box    string `json:"box"`
	// Node is what Home Assistant knows the box by.
	Node string `json:"node"`
	// Cameras has the configured ones in their order, and then those that were removed, latest first.
	Cameras []camera `json:"cameras"`
}

type camera struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Source  string `json:"source"` // a digest
	Removed bool   `json:"removed,omitempty"`
}

// Registry is a state folder's IDs. It is safe for concurrent use.
type Registry struct {
	path string
	// inherited says that the folder was in use before it had IDs.
	inherited bool

	mu           sync.Mutex
	known, saved record
	unread       error // why a file that is there could not be read; it is then never replaced
}

// Open reads a state folder's IDs, and writes nothing. used says whether a daemon has run there
// before. Beside an error it returns a registry that knows no IDs, and so goes by names.
func Open(folder string, used bool) (*Registry, error) {
	r := &Registry{path: filepath.Join(folder, File), inherited: used}
	var found record
	err := datafile.ReadJSON(r.path, format, &found)
	if err == nil && !found.valid() {
		err = &datafile.DamageError{Path: r.path, Cause: errors.New("an ID is missing, repeated or malformed")}
	}
	if err == nil {
		r.known, r.saved = found, found
		return r, nil
	}
	r.known = record{Format: format, Box: strings.ToLower(rand.Text()[:8])}
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	r.unread = err
	return r, err
}

// Recover is Open that fails only on a newer format. It sets a damaged file aside. Save tells of one that stays unread.
func Recover(folder string, used bool) (*Registry, error) {
	r, err := Open(folder, used)
	if errors.Is(err, datafile.ErrNewer) {
		return nil, err
	}
	if errors.As(err, new(*datafile.DamageError)) {
		if _, err := datafile.SetAside(r.path); err == nil {
			r.unread = nil
		}
	}
	return r, nil
}

func (r *record) valid() bool {
	seen := map[string]bool{}
	for _, c := range r.Cameras {
		if name, _, _ := strings.Cut(c.ID, "~"); seen[c.ID] || config.CheckName(name) != nil || !filepath.IsLocal(c.ID) || filepath.Base(c.ID) != c.ID {
			return false
		}
		seen[c.ID] = true
	}
	return r.Box != "" && r.Node != ""
}

// Assign fills in a configuration's IDs. The registry stays as it is until Adopt.
func (r *Registry) Assign(cfg *config.Config) {
	r.mu.Lock()
	defer r.mu.Unlock()
	cfg.Identity = config.Identity{Box: r.known.Box, Node: r.node(cfg), Names: map[string]string{}}
	for _, c := range r.known.Cameras {
		cfg.Identity.Names[c.ID] = c.Name
	}
	for i, id := range match(r.known.Cameras, cfg.Cameras) {
		c := &cfg.Cameras[i]
		for n := 1; id == ""; n++ {
			if candidate := numbered(c.Name, n); cfg.Identity.Names[candidate] == "" {
				id = candidate
			}
		}
		c.ID, cfg.Identity.Names[id] = id, c.Name
	}
}

// numbered uses a character that no name may hold.
func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprintf("%s~%d", name, n)
}

// node keeps the name for a box that Home Assistant may already know by it. No other box goes
// by its name, since two often start under one host name, and could then never be told apart.
func (r *Registry) node(cfg *config.Config) string {
	switch {
	case r.known.Node != "":
		return r.known.Node
	case r.inherited && (cfg.Name != "" || slices.ContainsFunc(cfg.Receivers, func(r config.Receiver) bool { return r.MQTT != "" })):
		return cfg.BoxName()
	}
	return r.known.Box
}

// Adopt makes the IDs that Assign gave a configuration the ones that later configurations follow. Save stores them.
func (r *Registry) Adopt(cfg *config.Config) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var cameras []camera
	for _, c := range cfg.Cameras {
		cameras = append(cameras, camera{ID: c.ID, Name: c.Name, Source: digest(&c)})
	}
	for _, old := range r.known.Cameras {
		if !slices.ContainsFunc(cameras, func(c camera) bool { return c.ID == old.ID }) {
			old.Removed = true
			cameras = append(cameras, old)
		}
	}
	r.known.Node, r.known.Cameras = cfg.Identity.Node, cameras
}

// Save writes the IDs, unless the file has them already.
func (r *Registry) Save() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unread != nil || reflect.DeepEqual(r.known, r.saved) {
		return r.unread
	}
	err := datafile.WriteJSON(r.path, r.known)
	if err == nil {
		r.saved = r.known
	}
	return err
}
