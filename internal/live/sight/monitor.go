package sight

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"watchd/internal/config"
	"watchd/watch"
)

// lookEvery is how often the picture is judged.
const lookEvery = time.Second

// Moment is when something is observed.
type Moment struct {
	// At is on a clock that never jumps.
	At time.Duration
	// Wall is the local time, or zero if that is not known.
	Wall time.Time
}

func (t Moment) hour() int {
	if t.Wall.IsZero() {
		return int(t.At % wholeDay / time.Hour)
	}
	return t.Wall.Hour()
}

// Monitor keeps one camera's sight. The zero value is ready. It is not safe for concurrent use.
type Monitor struct {
	spells  [len(kinds)]spell
	started bool
	online  bool

	// What the user has set.
	hidden         mask
	masked, paused bool
	drawn          bool   // there are zones, lines or masks
	layout         string // their digest
	rotate         int

	feed     Feed
	lost     time.Duration // of feed.Lost, what has been noted
	nextLook time.Duration
	decoded  bool // a frame has been decoded since the last look
	picture  picture
	view     view
	kept     keptView

	darkness, slowness habit

	// What the words need, as it was when each cause last held.
	turned          int
	slowRate        float64
	substreamFailed bool
	garbled         bool

	unseen, countedTo time.Duration
}

func index(cause Cause) int {
	return slices.IndexFunc(kinds[:], func(k kind) bool { return k.cause == cause })
}

func (m *Monitor) spell(cause Cause) *spell { return &m.spells[index(cause)] }

func (m *Monitor) shows(cause Cause) bool { return m.spell(cause).shows(kinds[index(cause)]) }

// SetLayout takes the camera's zones, lines and masks. Whoever changes them has drawn on the present view, so that becomes the usual one.
func (m *Monitor) SetLayout(layout config.Layout) {
	if digest := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, layout))); digest != m.layout {
		m.layout, m.drawn, m.hidden = digest, len(layout.Zones)+len(layout.Lines)+len(layout.Masks) > 0, newMask(layout.Hidden())
		m.masked = m.hidden.hidesAll()
		m.AcceptView()
	}
}

// SetRotate takes the camera's setting of that name, which a remedy must add to.
func (m *Monitor) SetRotate(degrees int) {
	if degrees != m.rotate {
		m.rotate = degrees
		m.AcceptView()
	}
}

// AcceptView makes the next picture the usual view.
func (m *Monitor) AcceptView() {
	moved := m.spell(Moved)
	m.view, m.kept, *moved = view{}, keptView{}, spell{wellSince: moved.checked, checked: moved.checked}
}

// Pause says whether the camera's events are stopped.
func (m *Monitor) Pause(paused bool) { m.paused = paused }

// Restart says that frames now come from a new camera, whose totals start again.
func (m *Monitor) Restart() { m.feed, m.lost, m.picture = Feed{}, 0, picture{} }

func (m *Monitor) advance(now Moment, online bool) {
	if !m.started {
		m.started, m.countedTo = true, now.At
		for i := range m.spells {
			m.spells[i].suspend(now.At)
		}
	}
	m.online = online
	m.spell(Masked).observeAlone(m.masked, now.At)
	m.spell(Paused).observeAlone(m.paused, now.At)
}

// See takes each analysed frame.
func (m *Monitor) See(r *watch.Result, now Moment) {
	m.advance(now, true)
	m.spell(Offline).observe(false, now.At)
	if m.spell(Damaged).observe(r.Damaged, now.At); r.Damaged {
		m.garbled = r.Garbled
	}
	if m.spell(Turned).observeAlone(r.Turned != 0, now.At); r.Turned != 0 {
		m.turned = r.Turned
	}
	if m.decoded = m.decoded || !r.Repeated; !r.Damaged && now.At >= m.nextLook {
		m.look(r, now)
		m.decoded, m.nextLook = false, now.At+lookEvery
	}
	m.countUnseen()
}

func (m *Monitor) look(r *watch.Result, now Moment) {
	p, at := &m.picture, now.At
	p.look(r.Frame, m.decoded, m.feed.Keys, at)

	if p.fault == Dark {
		m.spell(Covered).suspend(at) // a covered lens is not mended by nightfall
	} else {
		m.spell(Covered).observe(p.fault == Covered, at)
	}
	if p.fault == Covered {
		m.spell(Dark).suspend(at)
	} else {
		m.spell(Dark).observeAlone(p.fault == Dark, at) // a light that is switched on and off is no fault
	}
	m.darkness.follow(m.spell(Dark), now.hour())

	if p.frozen {
		m.spell(Frozen).hold(p.changed, at)
	} else {
		m.spell(Frozen).observe(false, at)
	}

	if p.fault != "" || p.contrast < clearContrast || m.masked {
		m.spell(Moved).suspend(at)
		return
	}
	m.view.look(&p.grid, &m.hidden, at)
	m.spell(Moved).observe(m.view.moved, at)
	// With nothing drawn on the old view, a new one is as good once it has shown someone walking about.
	if !m.drawn && m.view.settled(at) && slices.ContainsFunc(r.People, func(p watch.Person) bool { return p.Travelled }) {
		m.AcceptView()
	}
}

// countUnseen adds what is new of the runs in which a fall could have been missed. Overlaps count once.
func (m *Monitor) countUnseen() {
	for i, k := range kinds {
		s := &m.spells[i]
		for _, r := range s.runs {
			if k.loss != None && r.to > m.countedTo && (s.recurring || r.length() >= k.showAfter) {
				m.unseen += r.to - max(r.from, m.countedTo)
				m.countedTo = r.to
			}
		}
	}
}

// Unseen returns for how long, in all, a fall could have been missed.
func (m *Monitor) Unseen() time.Duration { return m.unseen }
