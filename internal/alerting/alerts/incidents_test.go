package alerts_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/report"
	"watchd/internal/alerting/store"
	"watchd/internal/testing/testcam"
	"watchd/watch"
)

const twoViews = "cameras: {" + room + ": {source: a.mp4, room: r12}, door: {source: b.mp4, room: R12}, hall: {source: c.mp4}}\n" +
	"rooms: {r12: {name: Room 12, resident: Mrs Hill}}\n"

// from returns the box as another of its cameras plays it.
func (b *box) from(camera string) *box { return &box{TB: b.TB, Hub: b.Hub, camera: b.Camera(camera)} }

// show plays a frame with one person for each action, and no event.
func (b *box) show(actions ...string) {
	r := &watch.Result{Frame: testcam.Picture(2, 112, 64)}
	for n, action := range actions {
		p := watch.Person{Track: detect.Track{ID: n + 1, Box: detect.Box{X: 20 + 40*float64(n), Y: 20, W: 20, H: 40}}, Action: action}
		p.State = map[string]detect.State{"lie": detect.OnFloor, "sit": detect.Seated, "sleep": detect.Resting}[action]
		r.People = append(r.People, p)
	}
	b.camera.Result(r, testcam.Picture(2, 112, 64), nil)
}

// incident waits until the newest one is as wanted.
func (b *box) incident(what string, wanted func(alerts.Incident) bool) (found alerts.Incident) {
	b.Helper()
	eventually(b.TB, what, func() bool {
		incidents, _ := b.Incidents(store.Filter{})
		if len(incidents) > 0 {
			found = incidents[0]
		}
		return len(incidents) > 0 && wanted(found)
	})
	return found
}

func withEvents(n int) func(alerts.Incident) bool {
	return func(i alerts.Incident) bool { return len(i.Events) == n }
}

func steps(i alerts.Incident) (steps []string) {
	for _, entry := range i.Log {
		steps = append(steps, entry.What+" "+entry.By)
	}
	return steps
}

func (h *hook) kinds() (kinds []string) {
	for _, r := range h.taken() {
		kinds = append(kinds, r.Kind+" "+r.Event.Action)
	}
	return kinds
}

func TestTwoCamerasOfARoomRaiseOneAlarmThatEndsWhenNeitherSeesAnyoneDown(t *testing.T) {
	t.Parallel()
	phone := newHook(t, nil)
	b := start(t, t.TempDir(), twoViews+"receivers: {phone: {webhook: '"+phone.url+"'}}")
	door := b.from("door")
	b.report("fall", 1)
	door.report("fall", 7)
	i := b.incident("both views", withEvents(2))
	require.Equal(t, "flat 2, Room 12 (Mrs Hill): fall", phone.nth(0).Title)
	require.NoError(t, b.Acknowledge(i.Events[1], "Ana"))
	require.NoError(t, b.Take(i.ID, "Ben"))
	b.report("down", 1)
	door.report("down", 7)
	i = b.incident("both downs", withEvents(4))
	require.Equal(t, "Ana", i.TakenBy)
	require.False(t, i.Alarm)
	require.Empty(t, phone.nth(2).Code)
	require.Equal(t, "Ana", phone.nth(2).Event.AcknowledgedBy)
	door.show("lie")
	require.ErrorContains(t, b.CloseIncident(i.ID, "Ana", alerts.Closing{Outcome: store.Helped}), "someone is still on the floor")

	b.report("up", 1)
	require.True(t, b.incident("one up", func(i alerts.Incident) bool { return slices.Contains(steps(i), "up "+room) }).Open)
	b.show("lie") // someone whom this camera has raised nothing for
	door.report("up", 7)
	require.True(t, b.incident("both up", func(i alerts.Incident) bool { b.show("lie"); return slices.Contains(steps(i), "up door") }).Open)
	b.incident("the end", func(i alerts.Incident) bool { b.show("sleep"); return !i.Open })
	require.Equal(t, "up", phone.await(notify.Ended).Event.EndedBy)
	require.Equal(t, []string{"raised fall", "acknowledged fall", "raised down", "ended fall"}, phone.kinds())
}

func TestAnOutcomeReachesEveryEventOfItsIncident(t *testing.T) {
	t.Parallel()
	b := start(t, t.TempDir(), twoViews)
	door := b.from("door")
	b.report("fall", 1)
	door.report("fall", 7)
	i := b.incident("both views", withEvents(2))
	b.report("up", 1)
	b.incident("one up", func(i alerts.Incident) bool { return slices.Contains(steps(i), "up "+room) })
	for _, outcome := range []string{store.Helped, store.NotAFall, store.GotUpAlone} {
		require.NoError(t, b.CloseIncident(i.ID, "Ana", alerts.Closing{Outcome: outcome, Anyway: true}))
		for _, id := range i.Events {
			confirmed, _ := b.confirmed.Load(id)
			require.Equal(t, outcome != store.NotAFall, confirmed, outcome)
		}
	}
}

func TestAnotherRoomAndAnotherPersonAreIncidentsOfTheirOwn(t *testing.T) {
	t.Parallel()
	b := start(t, t.TempDir(), twoViews)
	b.report("fall", 1)
	require.NoError(t, b.Take(b.incident("a fall", withEvents(1)).ID, "Ana"))
	b.report("fall", 2)
	b.from("hall").report("fall", 1)
	b.incident("the hall's", func(i alerts.Incident) bool { return i.Room == "hall" })
	incidents, err := b.Incidents(store.Filter{OnlyOpen: true})
	require.NoError(t, err)
	require.Len(t, incidents, 3)
	require.Equal(t, []bool{true, true, false}, []bool{incidents[0].Alarm, incidents[1].Alarm, incidents[2].Alarm})
}

// takenAgo returns a state folder with an open fall that Ana took some time ago.
func takenAgo(t *testing.T, age time.Duration) string {
	state, at := t.TempDir(), time.Now().Add(-age)
	s, err := store.Open(state, store.Limits{})
	require.NoError(t, err)
	fall := store.Event{ID: 1, Incident: 1, Time: at, Camera: room, Action: "fall", Urgent: true, Open: true, Acknowledged: at, AcknowledgedBy: "Ana"}
	require.NoError(t, errors.Join(s.Save(store.Changes{Events: map[int64]store.Event{1: fall}}), s.Close()))
	return state
}

func TestALaterFallInTheRoomSoundsATakenIncidentAgain(t *testing.T) {
	t.Parallel()
	phone := newHook(t, nil)
	b := start(t, takenAgo(t, time.Minute), twoViews+"receivers: {phone: {webhook: '"+phone.url+"'}}")
	b.from("door").report("fall", 1)
	require.True(t, b.Awaits(phone.await(notify.Raised).Code))
	require.Empty(t, b.incident("the same incident", withEvents(2)).TakenBy)
}

func TestNoAlertSaysThatSomeoneIsComingWhoMayNotBe(t *testing.T) {
	t.Parallel()
	phone := newHook(t, nil)
	b := start(t, takenAgo(t, 6*time.Minute), twoViews+"receivers: {phone: {webhook: '"+phone.url+"'}}")
	phone.await(notify.Reminder)
	b.from("door").report("down", 1)
	require.Contains(t, phone.await(notify.Raised).Message, "Ana took it, but")
	require.NoError(t, b.HandBack(1, "Ben"))
	require.Contains(t, phone.await(notify.Repeat).Message, "Ben has handed it back, so nobody is coming.")
}

func TestAnArrivalAnswersAReminderAndASleeperIsNoArrival(t *testing.T) {
	t.Parallel()
	b := start(t, takenAgo(t, 6*time.Minute), "")
	b.incident("a reminder", func(i alerts.Incident) bool { return i.Alarm })
	require.Never(t, func() bool {
		b.show("lie", "sleep")
		i, _ := b.Incident(1)
		return !i.Alarm
	}, 3*time.Second, 100*time.Millisecond)
	i := b.incident("an arrival", func(i alerts.Incident) bool { b.show("lie", "walk"); return !i.Alarm })
	require.Equal(t, "arrived "+room, steps(i)[len(i.Log)-1])
	require.True(t, i.Open)
	require.InDelta(t, 360, *i.ToHelp, patience.Seconds())
}

func TestAnAcknowledgedFallRemindsAndEscalatesAndAnOldPressAnswersNeither(t *testing.T) {
	t.Parallel()
	first, second, third := newHook(t, nil), newHook(t, nil), newHook(t, nil)
	state, settings := t.TempDir(), fmt.Sprintf(`receivers: {a: {webhook: '%s'}, b: {webhook: '%s'}, c: {webhook: '%s'}}
escalation: {still_down: 1s, steps: [{after: 1h, to: b}, {after: 2h, to: c}]}`, first.url, second.url, third.url)
	b := start(t, state, settings)
	b.report("fall", 1)
	raised := first.await(notify.Raised)
	require.NoError(t, b.AcknowledgeCode(raised.Code, "a"))
	require.False(t, b.Awaits(raised.Code))
	b.stop()

	b = start(t, state, settings)
	reminder := first.await(notify.Reminder)
	require.Contains(t, reminder.Message, "a took it, but the person has not been seen up")
	require.ErrorContains(t, b.AcknowledgeCode(raised.Code, "a"), "used before")
	require.True(t, b.Awaits(reminder.Code))
	require.Equal(t, notify.Escalated, second.nth(0).Kind)
	require.NoError(t, b.AcknowledgeCode(second.nth(0).Code, "b"))
	require.NoError(t, b.HandBack(raised.Event.ID, "b"))
	again := first.await(notify.Repeat)
	require.Contains(t, again.Message, "b is not coming after all")
	require.Empty(t, again.Event.AcknowledgedBy)
	closing := alerts.Closing{Outcome: store.Helped, Note: "a bruise"}
	require.ErrorContains(t, b.CloseIncident(raised.Event.ID, "Ana", closing), "still on the floor", "the camera has had no frame since the restart")
	closing.Anyway = true
	require.NoError(t, b.CloseIncident(raised.Event.ID, "Ana", closing))
	require.Regexp(t, `^Closed by Ana.* Outcome: helped\.$`, second.await(notify.Ended).Message)
	require.Empty(t, third.taken())
	done := slices.DeleteFunc(steps(b.incident("the end", withEvents(1))), func(step string) bool { return step == "reminder watchd" })
	require.Equal(t, []string{"fall " + room, "acknowledged a", "escalated watchd", "acknowledged b", "handed_back b", "closed Ana"}, done)
}

func TestAnUrgentWaveIsChasedAcrossARestartUntilSomeoneComes(t *testing.T) {
	t.Parallel()
	phone := newHook(t, nil)
	state, settings := t.TempDir(), "rules: {help: {action: wave, for: 0, urgent: true}}\nescalation: {repeat: 1s}\nreceivers: {phone: {webhook: '"+phone.url+"'}}"
	b := start(t, state, settings)
	b.show("wave")
	require.True(t, phone.nth(0).Event.Urgent)
	require.False(t, b.Cameras()[0].Fall)
	b.stop()

	b = start(t, state, settings)
	code := phone.await(notify.Repeat).Code
	i := b.incident("an arrival", func(i alerts.Incident) bool { b.show("sit", "walk"); return !i.Arrived.IsZero() })
	require.True(t, i.Alarm, "someone in view is no answer")
	require.NoError(t, b.AcknowledgeCode(code, "phone"))
	b.incident("the end", func(i alerts.Incident) bool { b.show("sit", "walk"); return !i.Open })
	require.Contains(t, phone.await(notify.Ended).Message, "Someone has come")
}

func TestATestAlertIsAnsweredByItsOwnReceiverAlone(t *testing.T) {
	t.Parallel()
	a, other := newHook(t, nil), newHook(t, nil)
	state, settings := t.TempDir(), fmt.Sprintf("receivers: {a: {webhook: '%s'}, b: {webhook: '%s'}}", a.url, other.url)
	b := start(t, state, settings)
	b.Test(t.Context())
	require.NoError(t, b.AcknowledgeCode(a.nth(0).Code, "a link"))
	b.stop()
	b = start(t, state, settings)
	answered := b.Status().Receivers[0].Answered
	require.False(t, answered.IsZero())
	require.True(t, b.Status().Receivers[1].Answered.IsZero())
	b.Test(t.Context())
	require.NoError(t, b.AcknowledgeCode(a.nth(0).Code, "a"))
	require.Equal(t, answered, b.Status().Receivers[0].Answered, "an old press is no answer to a new test")
}

func TestTheLogNamesAnEditMadeWhileStoppedAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	state, settings := t.TempDir(), "receivers: {a: {webhook: 'http://127.0.0.1:9', secret: %s}}"
	start(t, state, fmt.Sprintf(settings, "canary1")).stop()
	start(t, state, fmt.Sprintf(settings, "canary1")).stop()
	log, err := start(t, state, fmt.Sprintf(settings, "canary2")).Entries(store.Filter{})
	require.NoError(t, err)
	require.Len(t, log, 1)
	require.Equal(t, []string{"the configuration file", "receivers.a.secret"}, []string{log[0].By, log[0].Note})
}

func TestTheWatchedShareCountsPausesAndABoxThatWasOff(t *testing.T) {
	t.Parallel()
	state, march := t.TempDir(), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	s, err := store.Open(state, store.Limits{})
	require.NoError(t, err)
	day := func(n int, watched float64) store.Coverage {
		return store.Coverage{RoomID: "room r12", Room: "Room 12", Since: march.AddDate(0, 0, n-1), Until: march.AddDate(0, 0, n).Add(-time.Second), Watched: watched}
	}
	require.NoError(t, s.Save(store.Changes{Coverage: []store.Coverage{day(22, 86400), day(23, 43200), day(23, 43200)}}))
	require.NoError(t, s.Close())
	b := start(t, state, twoViews+"time_zone: UTC")
	month, err := report.For(b.Hub, march)
	require.NoError(t, err)
	require.InDelta(t, 0.2, *month.Rooms[0].Watched, 1e-9, "two of the ten days from the 22nd")

	require.NoError(t, b.Pause("hall", time.Hour, "Ana"))
	now := time.Now().UTC()
	eventually(t, "one room watched and one paused", func() bool {
		b.show()
		month, _ = report.For(b.Hub, time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC))
		return len(month.Rooms) == 2 && *month.Rooms[0].Watched > 0 && month.Rooms[1].Paused > 0
	})
	require.Equal(t, 1, month.Rooms[1].Pauses)
	require.Zero(t, *month.Rooms[1].Watched)
}

// BenchmarkAMonthAmongAMillionEvents has a month with a million events, and 5,000 incidents in 64 rooms.
func BenchmarkAMonthAmongAMillionEvents(b *testing.B) {
	const events, batch = 1_000_000, 20_000
	state, march := b.TempDir(), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	s, err := store.Open(state, store.Limits{})
	require.NoError(b, err)
	for id := int64(1); id <= events; {
		c := store.Changes{Events: map[int64]store.Event{}, Incidents: map[int64]store.Incident{}}
		for range batch {
			at, name := march.Add(time.Duration(id)*2500*time.Millisecond), fmt.Sprint(id/200%64)
			if c.Events[id] = (store.Event{ID: id, Time: at, Camera: name, Action: "cross"}); id%200 == 0 {
				log := slices.Repeat([]store.Entry{{Time: at, What: "note", By: "Ana", Note: "Some words about it"}}, 8)
				c.Incidents[id] = store.Incident{ID: id, Time: at, Fell: at, Ended: at.Add(time.Minute), RoomID: name, Room: name, Events: []int64{id}, Log: log}
			}
			id++
		}
		require.NoError(b, s.Save(c))
	}
	var days store.Changes
	for n := range 64 * 730 {
		at := march.AddDate(0, 0, n/64-400)
		days.Coverage = append(days.Coverage, store.Coverage{RoomID: fmt.Sprint(n % 64), Since: at, Until: at, Watched: 80000})
	}
	require.NoError(b, errors.Join(s.Save(days), s.Close()))
	hub := start(b, state, "events: {keep: 36500d}")
	for b.Loop() {
		month, err := report.For(hub.Hub, march)
		require.NoError(b, err)
		require.Equal(b, 5000, month.Falls)
	}
}
