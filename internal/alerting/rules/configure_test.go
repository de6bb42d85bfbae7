package rules_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/rules"
	"watchd/internal/config"
)

func (s *stage) edit(ruleLines string) *stage {
	cfg, err := config.Parse("c.yaml", []byte(house+ruleLines))
	require.NoError(s, err)
	s.note(s.Configure(cfg.RulesFor(&cfg.Cameras[0]), cfg.Cameras[0].Layout()))
	return s
}

func TestAnEditKeepsRunningTimersAndRaisesNothingTwice(t *testing.T) {
	const stay = "  stay: {when: loiter, zones: porch}\n  in: {when: enter, zones: porch, cooldown: 0}\n  long: {when: down, for: 2m}\n"
	visitor := upright(1, "stand", 0.8, 0.9)
	s := newStage(t, stay).show(40, visitor).expect("enter porch")
	s.edit("  new: {action: wave}\n"+stay).show(25, visitor).expect("loiter porch")

	s.report("fall", besideBed).report("down", besideBed).wait(time.Minute, true).expect("fall")
	s.edit(stay).wait(35*time.Second, true).expect("down")
	s.edit(stay).wait(time.Minute, true).expect().report("up", besideBed).expect("up")
}

func TestWhatIsAddedCountsFromThen(t *testing.T) {
	s := newStage(t, "").wait(time.Hour, true)
	s.edit("  a: {when: nobody, for: 10m}").wait(9*time.Minute, true).expect().wait(2*time.Minute, true).expect("nobody")
	s.edit("  a: {when: nobody, for: 5h}").wait(time.Minute, true).expect()
	s.edit("").expect("configuration").wait(time.Hour, true)
	s.edit("  a: {when: nobody, for: 10m}").wait(time.Minute, true).expect()

	shared := &rules.House{}
	rules.New(shared, "old", nil, config.Layout{}).Tick(s.now, true)
	s.Engine = rules.New(shared, "new", []config.Rule{{When: config.Offline}}, config.Layout{})
	s.wait(20*time.Second, false).expect().wait(20*time.Second, false).expect("offline")
}

func TestAnAbsenceCountsAnewInANewPlaceAndOnABoxThatHadNoCameras(t *testing.T) {
	s := newStage(t, "  a: {when: nobody, for: 2h, zones: bed}").wait(time.Hour, true)
	s.edit("  a: {when: nobody, for: 10m, zones: porch}").wait(9*time.Minute, true).expect().wait(2*time.Minute, true).expect("nobody porch")

	s = newStage(t, "  a: {when: nobody, for: 10m}")
	s.advance(time.Hour)
	s.wait(20*time.Second, false).wait(9*time.Minute, true).expect().wait(2*time.Minute, true).expect("nobody")
}

func TestAnAbsenceOutlivesTheCameraThatRaisesIt(t *testing.T) {
	room, hall := newStages(t, "  a: {when: nobody, for: 10m}")
	hall.wait(8*time.Minute, true)
	room.Configure(nil, config.Layout{})
	hall.wait(3*time.Minute, true).expect("nobody")
}
