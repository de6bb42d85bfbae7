package recording

import (
	"cmp"
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"path"
	"time"
)

// Grade is how much footage matters. The lowest goes first.
type Grade int

// The grades. The first two come from the boxes, and the others from pins.
const (
	Empty Grade = iota
	People
	Routine   // around an event
	Urgent    // around a fall
	Confirmed // around a fall that someone has said was real
)

// maxWaitingPins bounds the memory of pins while the disk is away.
const maxWaitingPins = 10_000

// regrade works out the grades of the segments that a condition after it selects.
const regrade = `UPDATE segments SET grade = max(marks != '[]',
	(SELECT coalesce(max(grade), 0) FROM pins WHERE pins.camera = segments.camera AND pins.finish > segments.start AND pins.start < segments.finish))`

// Pin is a range of a camera's footage that matters for an event. It may reach into the future.
type Pin struct {
	Camera   string
	From, To time.Time
	Grade    Grade
}

// Pin sets or replaces an event's pin. It never waits. A camera that records people goes on to the pin's end, with or without them.
func (a *Archive) Pin(event int64, pin Pin) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for r := range a.recorders {
		if r.camera == pin.Camera {
			r.heldUntil.Store(max(r.heldUntil.Load(), pin.To.UnixMilli()))
		}
	}
	if wanted := len(a.recorders) > 0 || a.volume.Load() != nil; wanted && (len(a.pins) < maxWaitingPins || pin.Grade > Routine) {
		a.pins[event] = pin
	}
}

func (a *Archive) savePins(v *volume) error {
	a.mu.Lock()
	pins := maps.Clone(a.pins)
	a.mu.Unlock()
	if len(pins) == 0 {
		return nil
	}
	err := v.putPins(pins)
	if err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		maps.DeleteFunc(a.pins, func(event int64, pin Pin) bool { return pins[event] == pin })
	}
	return err
}

// restorePins brings the index up to date with the stored events, once.
func (v *volume) restorePins(settings *Settings) error {
	if !v.pinned && settings.Pins != nil {
		var indexErr error
		err := settings.Pins(func(pins map[int64]Pin) error {
			indexErr = v.putPins(pins)
			return indexErr
		})
		if err != nil {
			// It is not wrapped, since damage to the events' database must not pass for damage to the index.
			return cmp.Or(indexErr, errors.New("no footage is deleted until the events can be read: "+err.Error()))
		}
	}
	v.pinned = true
	return nil
}

// putPins writes the pins that are new or have changed.
func (v *volume) putPins(pins map[int64]Pin) error {
	return v.transact(func(tx *sql.Tx) error {
		for event, pin := range pins {
			from, to := pin.From.UnixMilli(), pin.To.UnixMilli()
			result, err := tx.Exec(`INSERT OR REPLACE INTO pins SELECT ?1, ?2, ?3, ?4, ?5
				WHERE NOT EXISTS (SELECT 1 FROM pins WHERE event = ?1 AND start = ?3 AND finish = ?4 AND grade = ?5)`, event, pin.Camera, from, to, pin.Grade)
			if err != nil {
				return err
			}
			if changed, _ := result.RowsAffected(); changed == 0 { // SQLite always tells
				continue
			}
			if _, err := tx.Exec(regrade+" WHERE camera = ? AND start BETWEEN ? AND ?", pin.Camera, from-2*longestSegment.Milliseconds(), to); err != nil {
				return err
			}
		}
		return nil
	})
}

// expire deletes some of what is too old, and then, up to a grade, of what there is no room for. It reports whether more may remain.
func (v *volume) expire(settings *Settings, highest Grade) (more bool, err error) {
	if now := settings.Now(); !now.IsZero() {
		if more, err = v.expireByAge(now, settings); more || err != nil {
			return more, err
		}
	}
	var over int64
	if settings.MaxBytes > 0 {
		over = v.bytes.Load() - settings.MaxBytes
		for _, s := range v.growingNow() {
			over += s.bytes
		}
	}
	short := settings.MinFree - v.free()
	for grade := Empty; grade <= highest; grade++ {
		// Whatever else fills the disk cannot take a confirmed fall.
		excess := max(over, short)
		if grade == Confirmed {
			excess = over
		}
		if excess <= 0 {
			break
		}
		oldest, err := v.query("NOT open AND grade = ? ORDER BY start", grade)
		count := 0
		for ; count < len(oldest) && excess > 0; count++ {
			size := oldest[count].bytes
			excess, over, short = excess-size, over-size, short-size
		}
		if err = errors.Join(err, v.remove(oldest[:count])); err != nil || count == page {
			return true, err
		}
	}
	v.full.Store(short > 0)
	return false, nil
}

func (v *volume) expireByAge(now time.Time, settings *Settings) (more bool, err error) {
	var age time.Duration
	for grade, least := range [...]time.Duration{Empty: settings.Keep, Routine: settings.KeepPinned, Confirmed: settings.KeepConfirmed} {
		age = max(age, least)
		oldest := now.Add(-age).UnixMilli()
		old, err := v.query("NOT open AND grade = ?1 AND start < ?2 AND finish < ?2 ORDER BY start", grade, oldest)
		if err = errors.Join(err, v.remove(old)); err != nil || len(old) == page {
			return true, err
		}
		if _, err := v.db.Exec("DELETE FROM pins WHERE grade = ? AND finish < ?", grade, oldest); err != nil {
			return false, err
		}
	}
	return false, nil
}

// remove deletes the files first, since on a full disk the index has no room to change until then.
func (v *volume) remove(segments []segment) error {
	if len(segments) == 0 {
		return nil
	}
	for _, s := range segments {
		for _, suffix := range []string{videoSuffix, boxesSuffix, unfinishedSuffix} {
			if err := v.root.Remove(s.path(suffix)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		_ = v.root.Remove(path.Dir(s.path(""))) // only the folder of a day that is empty goes
	}
	var freed int64
	err := v.transact(func(tx *sql.Tx) error {
		for _, s := range segments {
			if _, err := tx.Exec("DELETE FROM segments WHERE id = ?", s.id); err != nil {
				return err
			}
			freed += s.bytes
		}
		return nil
	})
	if err == nil {
		v.bytes.Add(-freed)
	}
	return err
}
