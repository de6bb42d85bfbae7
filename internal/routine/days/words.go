package days

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// NothingSeen is the summary of a day on which no camera saw.
const NothingSeen = "Nothing was seen."

// worthTelling is the unseen seconds from which the summary says so.
const worthTelling = 15 * 60

// littleWalking is the share of the usual under which a single day is told of, without waiting for its week.
const littleWalking = 1.0 / 3

// words sums up the day, as the morning message does. It says what was seen, and never why.
func (d *Day) words() string {
	if d.seen == 0 {
		return NothingSeen
	}
	sentences := append(d.nightWords(), d.dayWords()...)
	if d.Unseen >= worthTelling {
		sentences = append(sentences, "Unseen for "+length(d.Unseen))
	}
	if d.Blurred {
		sentences = append(sentences, "Several people were there, which blurs these figures")
	}
	return strings.Join(sentences, ". ") + "."
}

func (d *Day) change(figure string) *Change {
	if i := slices.IndexFunc(d.Changes, func(c Change) bool { return c.Figure == figure }); i >= 0 {
		return &d.Changes[i]
	}
	return nil
}

// usually returns the words that follow a figure which has changed.
func (d *Day) usually(figure string, spell func(float64) string) string {
	if c := d.change(figure); c != nil {
		return ", usually " + spell(c.Usual)
	}
	return ""
}

func (d *Day) nightWords() (sentences []string) {
	n := d.Night
	if n == nil {
		switch _, expected := d.Usual[Up]; {
		case !expected || !d.pastNight:
			return nil
		case d.Unseen <= nightUnseen:
			return []string{"The room was in view all night, but nobody was seen in bed"}
		}
		return []string{"Not seen in bed this night"}
	}
	if d.change(ToBed) != nil {
		sentences = append(sentences, "To bed at "+n.ToBed.Format(clockLayout)+d.usually(ToBed, clock))
	}
	switch {
	case !n.Up.IsZero():
		sentences = append(sentences, "Up at "+n.Up.Format(clockLayout)+d.usually(Up, clock))
	case n.InBed && d.change(Up) != nil:
		sentences = append(sentences, "Still in bed at "+clock(d.change(Up).Value)+", usually up at "+clock(d.change(Up).Usual))
	case n.InBed:
		sentences = append(sentences, "Still in bed")
	case d.pastNight:
		sentences = append(sentences, "Getting up was not seen")
	}
	again := slices.IndexFunc(d.Band, func(s Span) bool {
		return s.InBed && !n.Up.IsZero() && s.From.After(n.Up) && s.Until.Sub(s.From).Seconds() >= leastNight
	})
	exits := "Out of bed " + times(float64(len(n.Exits)))
	switch partly := n.Unseen > nightUnseen; {
	case partly && len(n.Exits) == 0:
		exits = "Not seen out of bed in the night"
	case partly:
		exits = "Out of bed at least " + times(float64(len(n.Exits)))
	case len(n.Exits) == 0 && !n.Up.IsZero() && (again >= 0 || d.change(Up) != nil):
		exits = "Not out of bed before that"
	case len(n.Exits) == 0:
		exits = "Not out of bed in the night"
	}
	sentences = append(sentences, exits+d.usually(NightExits, times))
	if c := d.change(OutOfBed); c != nil {
		sentences = append(sentences, "That took "+length(c.Value)+d.usually(OutOfBed, length))
	}
	if again >= 0 {
		sentences = append(sentences, "In bed again from "+d.Band[again].From.Format(clockLayout)+" to "+d.Band[again].Until.Format(clockLayout))
	}
	return sentences
}

func (d *Day) dayWords() (sentences []string) {
	_, knowsSpeed := d.Usual[Speed]
	usual, knowsTime := d.Usual[Walking]
	switch c := d.change(Speed); {
	case c != nil:
		sentences = append(sentences, fmt.Sprintf("Walking %.0f%% slower than usual this week", 100*(1-c.Value/c.Usual)))
	case d.change(Walking) != nil:
	case d.Walk == 0:
		sentences = append(sentences, "No walking was seen")
	case d.pastNight && d.Walk < littleWalking*usual:
		sentences = append(sentences, "Walking was seen for only "+length(d.Walk)+", usually "+length(usual))
	case knowsSpeed || knowsTime:
		sentences = append(sentences, "Walking as usual")
	default:
		sentences = append(sentences, "Walking for "+length(d.Walk))
	}
	for _, total := range [...][2]string{{Walking, "Walking"}, {Sitting, "Sitting"}, {Lying, "Lying"}} {
		if c := d.change(total[0]); c != nil {
			sentences = append(sentences, total[1]+" for "+length(c.Value)+" a day this week"+d.usually(total[0], length))
		}
	}
	if c := d.change(Rise); c != nil {
		sentences = append(sentences, fmt.Sprintf("Rising from a seat takes %.1f s this week, usually %.1f s", c.Value, c.Usual))
	}
	return sentences
}

const clockLayout = "15:04"

func clock(minutes float64) string {
	return time.Date(0, 1, 1, Noon, int(math.Round(minutes)), 0, 0, time.UTC).Format(clockLayout)
}

func times(n float64) string {
	words := []string{"never", "once", "twice", "three times", "four times", "five times", "six times"}
	if i := int(math.Round(n)); i < len(words) {
		return words[i]
	}
	return fmt.Sprintf("%.0f times", n)
}

func length(seconds float64) string {
	switch minutes := int(math.Round(seconds / 60)); {
	case seconds < 60:
		return fmt.Sprintf("%.0f s", seconds)
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	case minutes%60 == 0:
		return fmt.Sprintf("%d h", minutes/60)
	default:
		return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
	}
}
