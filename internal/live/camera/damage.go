package camera

import (
	"time"

	"watchd/capture"
)

// damagePeriod is several key frame intervals, so that one lost packet is no fault.
const damagePeriod = 20 * time.Second

const damageNotice = "most frames arrive damaged, so a fall may be missed; check the camera's cable or Wi-Fi, and use TCP"

// damageMeter finds a camera that is online and yet can raise hardly any event.
type damageMeter struct {
	began           time.Duration
	frames, damaged int
	high            bool // most frames of the last period were damaged
}

// add counts an analysed frame, and reports whether the damage is high.
func (m *damageMeter) add(frame *capture.Frame) bool {
	if m.frames == 0 {
		m.began = frame.Time
	}
	if m.frames++; frame.Damaged {
		m.damaged++
	}
	if frame.Time-m.began >= damagePeriod {
		*m = damageMeter{high: 2*m.damaged > m.frames}
	}
	return m.high
}
