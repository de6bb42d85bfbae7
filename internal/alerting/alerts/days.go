package alerts

import (
	"errors"
	"slices"
	"strings"
	"time"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/routine/days"
)

// ErrNoCamera says that no camera has a name.
var ErrNoCamera = errors.New("there is no such camera")

func routineKey(cameraID string) string { return "routine " + cameraID }

// keepDays is part of a change. It adds what the cameras show to their rooms' records.
func (h *Hub) keepDays(now time.Time) {
	s, glances := h.setup.Load(), map[string][]days.Glance{}
	for n, cam := range s.cameras {
		room := s.RoomOf(&s.Cameras[n]).ID
		cam.mu.Lock()
		glances[room] = append(glances[room], cam.engine.Glance())
		cam.mu.Unlock()
	}
	today := days.Name(now)
	for room, seen := range glances {
		d := h.diaries[room]
		if d == nil || d.Record.Day != today {
			// After a restart or a correction of the clock, the day may have a record already, which must not be overwritten.
			records, err := h.records(room, today, today)
			if h.reporter("reading days")(err); err != nil {
				continue
			}
			if d != nil {
				h.saveDay(room, d)
			}
			if d == nil || len(records) > 0 {
				d = &days.Diary{}
			}
			if h.diaries[room] = d; len(records) > 0 {
				d.Record = records[0].Clone()
			}
		}
		d.Add(now, days.Join(seen...))
	}
}

// saveDay is part of a change.
func (h *Hub) saveDay(room string, d *days.Diary) {
	h.unsaved.Days = append(h.unsaved.Days, store.Day{RoomID: room, Record: d.Record.Clone()})
}

// newestDays keeps only the last of the versions of each record.
func newestDays(versions []store.Day) (newest []store.Day) {
	had := map[[2]string]bool{}
	for _, d := range slices.Backward(versions) {
		if key := [2]string{d.RoomID, d.Day}; !had[key] && len(newest) < maxUnsaved {
			had[key], newest = true, append(newest, d)
		}
	}
	slices.Reverse(newest)
	return newest
}

// saveDays also saves what each camera knows of its beds and its perspective.
func (h *Hub) saveDays() {
	defer h.change()()
	s := h.setup.Load()
	for room, d := range h.diaries {
		if h.saveDay(room, d); !slices.ContainsFunc(s.Cameras, func(c config.Camera) bool { return s.RoomOf(&c).ID == room }) {
			delete(h.diaries, room)
		}
	}
	for _, cam := range s.cameras {
		cam.mu.Lock()
		if memory := cam.engine.Routine(cam.moment(time.Now())); memory != cam.routine {
			h.unsaved.Settings[routineKey(cam.id)], cam.routine = memory, memory
		}
		cam.mu.Unlock()
	}
}

func (h *Hub) resumeRoutine(cameras []*Camera) error {
	for _, cam := range cameras {
		memory, err := h.setting(routineKey(cam.id))
		if err != nil {
			return err
		}
		cam.mu.Lock()
		cam.routine = memory
		cam.engine.RestoreRoutine(memory, cam.moment(time.Now()))
		cam.mu.Unlock()
	}
	return nil
}

// unsavedRecords returns a room's records that may be newer than the store's, oldest version first. The hub must be locked.
func (h *Hub) unsavedRecords(room string) (records []days.Record) {
	waiting := h.unsaved.Days
	if h.writing != nil {
		waiting = slices.Concat(h.writing.Days, waiting)
	}
	for _, d := range waiting {
		if d.RoomID == room {
			records = append(records, d.Record)
		}
	}
	if d := h.diaries[room]; d != nil {
		records = append(records, d.Record.Clone())
	}
	return records
}

// records returns a room's from one date to another, saved or not. The hub must be locked.
func (h *Hub) records(room, first, last string) ([]days.Record, error) {
	return h.withStored(h.unsavedRecords(room), room, first, last)
}

func (h *Hub) withStored(unsaved []days.Record, room, first, last string) ([]days.Record, error) {
	records, err := h.store.Days(room, first, last)
	for _, r := range unsaved {
		switch i, found := slices.BinarySearchFunc(records, r.Day, func(o days.Record, day string) int { return strings.Compare(o.Day, day) }); {
		case found:
			records[i] = r
		case r.Day >= first && r.Day <= last:
			records = slices.Insert(records, i, r)
		}
	}
	return records, err
}

// recordsOf returns those of a camera's room that hold any time between two others. It keeps no alert waiting while it reads.
func (h *Hub) recordsOf(camera string, since, until time.Time) ([]days.Record, error) {
	s := h.setup.Load()
	cam := s.camera(camera)
	if cam == nil {
		return nil, ErrNoCamera
	}
	room := s.roomOf(cam.id, camera).ID
	h.mu.Lock()
	unsaved := h.unsavedRecords(room)
	h.mu.Unlock()
	return h.withStored(unsaved, room, days.Name(since), days.Name(until))
}

// Days returns the latest days of a camera's room, newest first.
func (h *Hub) Days(camera string, most int) ([]days.Day, error) {
	now := h.now()
	records, err := h.recordsOf(camera, now.AddDate(0, 0, -most-days.Lookback), now)
	return days.Summarise(records, now, most), err
}

// Counts returns the crossings of the lines in a camera's room, by the hour.
func (h *Hub) Counts(camera string, since, until time.Time) ([]days.Count, error) {
	records, err := h.recordsOf(camera, since, until)
	return days.Counts(records, since, until), err
}
