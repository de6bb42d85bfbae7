package alerts

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/rules"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/live/sight"
)

// describe says what happened, without the camera or the time.
func describe(e rules.Event) string {
	in := ""
	if e.Zone != "" {
		in = " in " + e.Zone
	}
	switch held := spoken(e.Held); e.Action {
	case config.Fall:
		return "Someone has fallen" + in
	case config.Down:
		return "Someone has been on the floor" + in + " for " + held
	case config.Enter:
		return "Someone has entered " + e.Zone
	case config.Leave:
		return "Someone has left " + e.Zone
	case config.Loiter:
		return "Someone has stayed" + cmp.Or(in, " in view") + " for " + held
	case config.Cross:
		return "Someone has crossed " + e.Zone + ", going " + e.Direction
	case config.Nobody:
		return "Nobody has been seen" + cmp.Or(in, " up and about") + " for " + held
	case config.BedExit:
		return "Someone is getting out of " + cmp.Or(e.Zone, "bed")
	case config.OutOfBed:
		return "Someone has been out of " + cmp.Or(e.Zone, "bed") + " for " + held
	case config.NotUp:
		return "Someone is still in " + cmp.Or(e.Zone, "bed") + " this morning, or back in it"
	case config.NoMovement:
		return "No movement has been seen for " + held
	case config.Offline, config.Covered, config.Frozen, config.Dark, config.Impaired:
		return describeFault(e)
	}
	return "Seen" + in + ": " + e.Action
}

// describeFault gives the cause, what it means for falls, and the remedy.
func describeFault(e rules.Event) string {
	t := e.Trouble
	what := "The camera has been " + e.Action + " for " + spoken(e.Held)
	switch {
	case e.Action == config.Impaired || t.Recurs:
		what = capitalised(t.Problem)
	case e.Action == config.Covered && t.Cause == sight.Dark:
		what = "The camera has been covered, or without light, for " + spoken(e.Held)
	}
	effect := map[sight.Loss]string{sight.None: "Falls are still noticed", sight.Some: "A fall may be missed", sight.All: "A fall would not be noticed"}
	return what + ". " + effect[t.Loss] + ". " + capitalised(t.Remedy)
}

// capitalised takes watchd's own words, which start with an ASCII letter.
func capitalised(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

func spoken(d time.Duration) string {
	switch {
	case d < 90*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 90*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%g h", math.Round(10*d.Hours())/10)
}

func title(e store.Event) string {
	if e.Camera == "" {
		return e.Action
	}
	place := e.Camera
	if e.Urgent && e.Room != "" {
		if place = e.Room; e.Resident != "" {
			place += " (" + e.Resident + ")"
		}
	}
	return place + ": " + cmp.Or(e.Rule, e.Action)
}

// word returns an alert's title and message. The message gives the time, since it may arrive late.
func word(kind, box string, e store.Event) (heading, message string) {
	const layout = "Mon 2 Jan 15:04"
	heading = box + ", " + title(e)
	what := fmt.Sprintf("%s (%s).", e.Message, e.Time.Format(layout))
	switch kind {
	case notify.Repeat, notify.Escalated:
		return heading + ", unanswered", what
	case notify.Reminder:
		return heading + ", still waiting", what
	case notify.Acknowledged:
		return heading + ", acknowledged", fmt.Sprintf("Acknowledged by %s (%s). The alert was: %s", e.AcknowledgedBy, e.Acknowledged.Format(layout), what)
	case notify.Ended:
		how := map[string]string{rules.Up: "They are up again", didArrive: "Someone has come", rules.Seen: "Someone has been seen", rules.Back: "They are back in bed", rules.Moved: "Someone has moved", rules.Recovered: "The camera works again", rules.Configuration: "Its rule or camera was removed"}
		return heading + ", over", fmt.Sprintf("%s (%s). The alert was: %s", cmp.Or(how[e.EndedBy], "Closed by "+e.EndedBy), e.Ended.Format(layout), what)
	}
	return heading, what
}

// stillWaiting explains a reminder.
func stillWaiting(i *store.Incident, now time.Time) string {
	what := "it is still open " + spoken(now.Sub(i.Time)) + " after the alarm"
	if i.IsFall() {
		what = "the person has not been seen up for " + spoken(now.Sub(i.Fell))
	}
	return fmt.Sprintf("%s took it, but %s.", i.TakenBy, what)
}

// outcomeWords tells receivers how an incident turned out. A carer's note stays on the box.
func outcomeWords(i *store.Incident) string {
	if i.Outcome == "" {
		return ""
	}
	return "Outcome: " + strings.ToLower(closingWords(i, Closing{Outcome: i.Outcome})) + "."
}

// closingWords is what the logs say of a close.
func closingWords(i *store.Incident, c Closing) string {
	outcome := map[string]string{store.Helped: "Helped", store.GotUpAlone: "Got up alone", store.NotAFall: "Not a fall"}[c.Outcome]
	if !i.IsFall() && c.Outcome == store.NotAFall {
		outcome = "False alarm"
	}
	if outcome != "" && c.Note != "" {
		return outcome + ": " + c.Note
	}
	return outcome + c.Note
}
