package days

import (
	"time"

	"watchd/internal/routine/bed"
)

// Glance is what a camera shows now, and what it has measured since the last glance.
type Glance struct {
	Sees bool
	// Bed began at BedSince, on a clock that the cameras of a room share.
	Bed      bed.State
	BedSince time.Duration
	// People includes those under a blanket.
	People                  int
	Walking, Sitting, Lying bool

	Exits     int
	Walks     []Walk
	Rises     []float64
	Crossings []Crossing
}

// Walk is one measured speed, in metres a second. Its view names a camera and the perspective that it had.
type Walk struct {
	View  string
	Speed float64
}

// Crossing is one person across a line.
type Crossing struct {
	Line string
	In   bool
}

// Join returns a room's glance from those of its cameras. Of those that see a bed, the one that saw the latest change is believed.
func Join(cameras ...Glance) (room Glance) {
	for _, g := range cameras {
		room.Walks, room.Rises, room.Crossings = append(room.Walks, g.Walks...), append(room.Rises, g.Rises...), append(room.Crossings, g.Crossings...)
		if !g.Sees {
			continue
		}
		room.Sees, room.People = true, max(room.People, g.People)
		room.Walking, room.Sitting, room.Lying = room.Walking || g.Walking, room.Sitting || g.Sitting, room.Lying || g.Lying
		if room.Exits = max(room.Exits, g.Exits); g.Bed != "" && (room.Bed == "" || g.BedSince > room.BedSince) {
			room.Bed, room.BedSince = g.Bed, g.BedSince
		}
	}
	return room
}
