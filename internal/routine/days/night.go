package days

import "time"

const (
	// Seconds out of bed: under leastExit they only sat up, and from upForGood the night is over, unless it is the dead of night.
	leastExit, upForGood = 20, 45 * 60
	// The dead of night, by the hour. From earlyMorning, someone who is out of bed is taken to be up.
	lateEvening, earlyMorning = 22, 5
	// leastNight is the seconds in bed that make a night, and longestUnseen the gap across which it can go on.
	leastNight, longestUnseen = 20 * 60, 12 * 3600
)

// Night is the longest stay in bed of a day, with the exits that break it.
type Night struct {
	// ToBed and Up are left out unless they were seen.
	ToBed time.Time `json:"to_bed,omitzero"`
	Up    time.Time `json:"up,omitzero"`
	// InBed says that they were in bed when the record ends.
	InBed bool   `json:"still_in_bed,omitempty"`
	Exits []Exit `json:"exits"`
	// Unseen is the seconds of the night in which the bed was not seen.
	Unseen float64 `json:"unseen_seconds"`
}

// Exit is one time out of bed at night. Its seconds are those that were seen.
type Exit struct {
	Time    time.Time `json:"time"`
	Seconds float64   `json:"seconds"`
}

// pause sums up the part of a band between two stays in bed.
type pause struct {
	leftAt      int64 // when they were first seen out
	out, unseen int64
}

func pauseOf(band []span, from, until int64) (p pause) {
	for _, s := range band {
		if p.leftAt == 0 {
			p.leftAt = s.From
		}
		p.out += s.Until - s.From
	}
	p.unseen = until - from - p.out
	return p
}

// nightOf returns nil if nobody was in bed for long. until is how far the day has come.
func nightOf(band []span, start, until time.Time) *Night {
	at := func(unix int64) time.Time { return time.Unix(unix, 0).In(start.Location()) }
	year, month, day := start.Date()
	late := time.Date(year, month, day, lateEvening, 0, 0, 0, start.Location()).Unix()
	early := time.Date(year, month, day+1, earlyMorning, 0, 0, 0, start.Location()).Unix()
	evening := late - 3*3600 // a nap that ends before this is no part of the night, whatever was not seen after it

	var best, night *Night
	var most, slept int64
	previous, last := -1, -1 // the spans in bed before this one, and at the end of the best night
	for i, s := range band {
		if !s.InBed {
			continue
		}
		joined := false
		if previous >= 0 {
			from := band[previous].Until
			p := pauseOf(band[previous+1:i], from, s.From)
			if joined = s.From-from < upForGood || p.out < upForGood && from > evening && p.unseen < longestUnseen || from >= late && s.From <= early+3600; joined {
				night.add(p, at)
			}
		}
		if !joined {
			night, slept = &Night{Exits: []Exit{}}, 0
			if i > 0 && band[i-1].Until == s.From {
				night.ToBed = at(s.From)
			}
		}
		if previous, slept = i, slept+max(s.Until-max(s.From, evening), 0); slept >= max(most, leastNight) {
			best, most, last = night, slept, i
		}
	}
	if best == nil {
		return nil
	}
	left, rest := band[last].Until, band[last+1:]
	switch {
	case len(rest) == 0 && until.Unix()-left <= bridged:
		best.InBed = true
	case len(rest) == 0:
		best.Unseen += float64(until.Unix() - left)
	case rest[0].From > left:
		best.Unseen += float64(rest[0].From - left)
	case left >= early || until.Unix()-left >= upForGood:
		best.Up = at(left)
	default:
		best.add(pauseOf(rest, left, until.Unix()), at)
	}
	return best
}

func (n *Night) add(p pause, at func(int64) time.Time) {
	if n.Unseen += float64(p.unseen); p.out >= leastExit {
		n.Exits = append(n.Exits, Exit{at(p.leftAt), float64(p.out)})
	}
}
