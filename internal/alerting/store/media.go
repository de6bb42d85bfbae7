package store

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"watchd/internal/datafile"
)

const (
	mediaFolder = "events"
	// partSuffix marked unfinished files in format 1.
	partSuffix = ".part"
)

// Kind is a kind of file that an event can have, by its extension.
type Kind string

// The files of an event.
const (
	Clip     Kind = ".mp4"
	Boxes    Kind = ".json" // the tracks in the clip
	Snapshot Kind = ".jpg"
)

var kinds = []Kind{Clip, Boxes, Snapshot}

// media is the folder of events' files. The folder is its own index, so making
// room on a full disk needs no write.
type media struct {
	dir    string
	limits Limits

	mu      sync.Mutex
	sizes   map[fileKey]int64
	ids     map[Kind][]int64 // oldest first
	worth   map[int64]worth  // by event
	total   int64
	lastLow time.Time // when the disk was last found short of room
}

type fileKey struct {
	id   int64
	kind Kind
}

func (m *media) path(id int64, kind Kind) string {
	return filepath.Join(m.dir, strconv.FormatInt(id, 10)+string(kind))
}

// scan finds the files, and removes those that a power cut left unfinished.
func (m *media) scan() {
	m.sizes, m.ids = map[fileKey]int64{}, map[Kind][]int64{}
	_ = os.MkdirAll(m.dir, 0o700) // each write tries again, and says why it cannot
	datafile.Sweep(m.dir)
	entries, _ := os.ReadDir(m.dir)
	for _, entry := range entries {
		kind := filepath.Ext(entry.Name())
		id, notOurs := strconv.ParseInt(strings.TrimSuffix(entry.Name(), kind), 10, 64)
		if kind == partSuffix {
			_ = os.Remove(filepath.Join(m.dir, entry.Name())) // the next start tries again
		} else if info, gone := entry.Info(); notOurs == nil && gone == nil && slices.Contains(kinds, Kind(kind)) {
			m.note(id, Kind(kind), info.Size())
		}
	}
}

func (m *media) hasFiles() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.sizes) > 0
}

func (m *media) note(id int64, kind Kind, size int64) {
	if i, known := slices.BinarySearch(m.ids[kind], id); !known {
		m.ids[kind] = slices.Insert(m.ids[kind], i, id)
	}
	m.total += size - m.sizes[fileKey{id, kind}]
	m.sizes[fileKey{id, kind}] = size
}

func (m *media) remove(id int64, kind Kind) {
	i, known := slices.BinarySearch(m.ids[kind], id)
	if !known {
		return
	}
	_ = os.Remove(m.path(id, kind)) // one that stays is found again at the next start
	if i == 0 {
		m.ids[kind] = m.ids[kind][1:]
	} else {
		m.ids[kind] = slices.Delete(m.ids[kind], i, i+1)
	}
	m.total -= m.sizes[fileKey{id, kind}]
	delete(m.sizes, fileKey{id, kind})
}

// Path returns where an event's file is, and whether it has one.
func (s *Store) Path(id int64, kind Kind) (path string, exists bool) {
	s.media.mu.Lock()
	defer s.media.mu.Unlock()
	_, exists = s.media.sizes[fileKey{id, kind}]
	return s.media.path(id, kind), exists
}

// Put gives an event a file with the given contents.
func (s *Store) Put(id int64, kind Kind, data []byte) error {
	return s.PutWith(id, kind, func(path string) error { return os.WriteFile(path, data, 0o600) })
}

// PutWith gives an event a file, or replaces it, once write has made it whole at the path given.
func (s *Store) PutWith(id int64, kind Kind, write func(path string) error) error {
	m := s.media
	m.makeRoom()
	defer m.makeRoom()
	path := m.path(id, kind)
	size, err := writeWhole(path, write)
	if isFull(err) {
		m.rescue()
		size, err = writeWhole(path, write)
	}
	if err == nil {
		m.mu.Lock()
		m.note(id, kind, size)
		m.mu.Unlock()
	}
	return err
}

func writeWhole(path string, write func(path string) error) (size int64, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	err = datafile.WritePrivateWith(path, func(file *os.File) error {
		if err := write(file.Name()); err != nil {
			return err
		}
		size, err = file.Seek(0, io.SeekEnd)
		return err
	})
	return size, err
}
