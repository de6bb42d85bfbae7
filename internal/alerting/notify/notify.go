// Package notify takes alerts to people. Each kind of receiver has a file, and a line in New.
package notify

import (
	"context"
	"slices"
	"time"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/live/sight"
	"watchd/internal/routine/bed"
)

// The kinds of alert.
const (
	Raised       = "raised"
	Repeat       = "repeat"
	Reminder     = "reminder"
	Escalated    = "escalated"
	Acknowledged = "acknowledged"
	Ended        = "ended"
	Test         = "test"
	Morning      = "morning"
)

// Alert is one message about an event.
type Alert struct {
	// ID is the same each time that this alert is tried, and differs from every other alert's.
	ID      string      `json:"id"`
	Kind    string      `json:"kind"`
	Box     string      `json:"box"`
	Title   string      `json:"title"`
	Message string      `json:"message"`
	Event   store.Event `json:"event"`
	// URL opens the page, if it has a public address.
	URL string `json:"url,omitempty"`
	// Code lets its holder acknowledge the incident, or the test, and nothing else. A POST to AcknowledgeURL uses it.
	Code           string `json:"acknowledge_code,omitempty"`
	AcknowledgeURL string `json:"acknowledge_url,omitempty"`
}

// lateTest is the age from which a test that had failed arrives without a sound, since it may be night by then.
const lateTest = time.Minute

func (a *Alert) isLateTest() bool { return a.Kind == Test && time.Since(a.Event.Time) > lateTest }

// picture returns the snapshot for a receiver that takes one with its first word of an event, or nil.
func (a *Alert) picture(settings *config.Receiver, box Box) []byte {
	if settings.SendsSnapshots() && (a.Kind == Raised || a.Kind == Escalated) {
		return box.Snapshot(a.Event.ID)
	}
	return nil
}

func (a *Alert) rank() rank {
	switch {
	case a.Kind == Test, a.Event.Urgent && (a.Kind == Raised || a.Kind == Escalated || a.Kind == Reminder):
		return vital
	case a.Event.Urgent, a.Event.Action == config.Nobody, a.Kind == Morning, a.Event.Action != config.BedExit && slices.Contains(config.Routine, a.Event.Action),
		slices.Contains(config.Faults, a.Event.Action):
		return important
	}
	return routine
}

// Receiver is somewhere that alerts go. Its methods are safe for concurrent use.
type Receiver interface {
	// Send returns nil once the other side has taken the alert.
	Send(ctx context.Context, alert Alert) error
	// Run keeps up whatever the receiver needs between alerts, until ctx ends.
	Run(ctx context.Context)
}

// connected marks a Receiver that sends over what its Run keeps up. For others, that is only the way back.
type connected interface {
	// mended signals when alerts that have failed are worth trying again.
	mended() <-chan struct{}
}

// Box is what a receiver may know of watchd, and ask of it.
type Box interface {
	Name() string
	// ID tells boxes with one name apart, and lasts as long as the state folder.
	ID() string
	// Node is what Home Assistant knows the box by. It outlasts the name.
	Node() string
	Cameras() []Camera
	// Snapshot returns an event's picture as JPEG, or nil.
	Snapshot(event int64) []byte
	AcknowledgeCode(code, by string) error
	// Awaits reports whether an alarm or a test still waits for the answer with a code.
	Awaits(code string) bool
	// Remember keeps a text across restarts, for Recall.
	Remember(key, text string)
	Recall(key string) string
	// AcknowledgeAll and CloseAll act on a camera's open incidents.
	AcknowledgeAll(camera, by string)
	CloseAll(camera, by string)
	Pause(camera string, length time.Duration, by string) error
}

// Camera is one camera's state.
type Camera struct {
	// ID outlasts the name.
	ID      string `json:"id"`
	Privacy bool   `json:"-"`

	Name     string `json:"name"`
	Online   bool   `json:"online"`
	Occupied bool   `json:"occupied"`
	People   int    `json:"people"`
	Action   string `json:"action"`
	// Fall is on from a fall or down until the person is up, and Fault while a camera fault is open.
	Fall  bool `json:"fall"`
	Fault bool `json:"fault"`
	// Bed is empty if none is known, or it cannot be seen. The others are on while their rules' events last.
	Bed        bed.State `json:"bed"`
	BedSince   time.Time `json:"bed_since,omitzero"`
	BedExit    bool      `json:"bed_exit"`
	OutOfBed   bool      `json:"out_of_bed"`
	NotUp      bool      `json:"not_up"`
	NoMovement bool      `json:"no_movement"`
	// PauseMinutes is what is left of a pause, rounded up.
	PauseMinutes int       `json:"pause_minutes"`
	PauseEnds    time.Time `json:"pause_ends,omitzero"`
	// Sight says whether a fall would be noticed now.
	Sight sight.State `json:"sight"`
}

// New returns the receiver for some checked settings. It reports to trouble what goes wrong
// between alerts, and nil when that is mended.
func New(settings config.Receiver, box Box, trouble func(error)) Receiver {
	if settings.Unusable != "" {
		return unusable{settings.Unusable, trouble}
	}
	switch kind, _ := settings.Kind(); kind {
	case "ntfy":
		return &ntfy{settings: settings, box: box, trouble: trouble, allowance: newAllowance()}
	case "pushover":
		return newPushover(settings, box, trouble)
	case "twilio":
		return newTwilio(settings, box, trouble)
	case "email":
		return &email{settings, box}
	case "mqtt":
		return newMQTT(settings, box, trouble)
	}
	return &webhook{settings, box}
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
