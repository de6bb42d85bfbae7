package sight

import "time"

const (
	// nightfall is how long a cause must last to be remembered as part of the room's day.
	nightfall = 5 * time.Minute
	// leeway is by how many hours bedtime may vary.
	leeway = 3
	// habitDays is how long an hour is remembered, which covers a weekly routine.
	habitDays = 14
	// A camera that has been free of a cause for wholeDay, as by infrared or a night light, has lost the habit.
	wholeDay = 24 * time.Hour
	// longNight is the longest that a habit excuses, unless the room has known longer, as a shop does at weekends.
	longNight = 20 * time.Hour
)

// habit learns at which hours a cause is usual, so that a room which is dark every night is reported only once.
// An opaque cover and an unlit room give the same picture, and only the hour tells them apart.
type habit struct {
	// Hours holds, for each hour of the day, for how many more days the cause is usual then.
	Hours [24]uint8 `json:"hours"`
	// Longest is the longest that it has lasted, in whole hours.
	Longest time.Duration `json:"longest"`
	// Unusual says that the present spell began at an unusual hour, or has lasted too long.
	Unusual bool `json:"unusual"`

	ongoing bool
	began   time.Duration
	lasted  time.Duration
	hour    int
}

// follow takes the cause's spell each time that it has been observed.
func (h *habit) follow(s *spell, hour int) {
	if hour != h.hour {
		h.hour, h.Hours[hour] = hour, max(h.Hours[hour], 1)-1
	}
	switch {
	case s.active:
		if !h.ongoing {
			h.ongoing, h.began, h.Unusual = true, s.last().from, h.Unusual || !h.usualAt(hour)
		}
		if s.lasted() >= nightfall {
			h.Hours[hour] = habitDays
		}
		h.lasted = s.last().to - h.began
		h.Unusual = h.Unusual || h.lasted > max(longNight, h.Longest+leeway*time.Hour)
	case s.wellFor() >= wholeDay:
		*h = habit{hour: hour}
	case s.wellFor() >= Recovery:
		h.ongoing, h.Unusual, h.Longest = false, false, max(h.Longest, h.lasted.Round(time.Hour))
	}
}

func (h *habit) usualAt(hour int) bool {
	for off := -leeway; off <= leeway; off++ {
		if h.Hours[(hour+off+len(h.Hours))%len(h.Hours)] > 0 {
			return true
		}
	}
	return false
}
