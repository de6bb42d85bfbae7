package learning

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"watchd/capture"
	"watchd/detect"
	"watchd/flow"
	"watchd/recognize"
	"watchd/watch"
)

func TestAVersionRisesByItselfAndOutlastsAKill(t *testing.T) {
	dir := t.TempDir()
	b := start(t, dir, baseModel(), true, "hall")
	if files, _ := os.ReadDir(dir); len(files) > 0 || b.using["hall"] != baseModel() {
		t.Error("a camera that has learned nothing should use the base model, and write nothing")
	}
	b.live(newPerson(2))
	b.expect("hall", "fall", 1)

	again := start(t, dir, baseModel(), true, "hall")
	if !slices.Equal(again.causes(0), []string{"start", "adapted"}) || fingerprint(again.using["hall"]) != fingerprint(b.using["hall"]) {
		t.Errorf("after a restart the history is %v, or the model differs", again.causes(0))
	}
	if len(again.list()[0].sample()) == 0 {
		t.Error("what the camera had seen is lost")
	}
}

func TestAnyDamagedFileLeavesAWorkingCameraWithItsLessons(t *testing.T) {
	dir := t.TempDir()
	b := start(t, dir, baseModel(), true, "hall")
	b.teach("kick", newPerson(3))
	b.live(newPerson(2))
	for _, name := range []string{"history", "memory", "2.model", "3.model"} {
		copied := t.TempDir()
		b.must(os.CopyFS(copied, os.DirFS(dir)))
		b.must(os.Truncate(filepath.Join(copied, "learning/cameras/hall", name), 40))
		start(t, copied, baseModel(), true, "hall").expect("hall", "kick", 0.9)
	}
}

func TestAModelThatCannotBeSavedIsNotUsed(t *testing.T) {
	b := start(t, t.TempDir(), baseModel(), true, "hall")
	b.must(os.WriteFile(b.dir, nil, 0o600)) // a file where the folder belongs
	for i := range 30 {
		b.show(brighter(newPerson(uint64(i)).do(trained[1+i%3], 60)))
		b.settle()
	}
	if c := b.list()[0]; c.notBefore.IsZero() || c.Status().Version != 1 || b.using["hall"] != baseModel() {
		t.Errorf("%+v", c.Status())
	}
}

func TestFreezeRollBackAndReset(t *testing.T) {
	dir := t.TempDir()
	b := start(t, dir, baseModel(), true, "hall")
	c := b.list()[0]
	b.live(newPerson(2))
	b.must(c.RollBack(1))
	for i := range 40 {
		b.show(newPerson(uint64(i)).do("sit", 60))
		b.settle()
	}
	if s := start(t, dir, train(7), true, "hall"); !s.list()[0].Status().Frozen || fingerprint(s.using["hall"]) != fingerprint(baseModel()) {
		t.Error("a camera that was rolled back should keep that model, even through an upgrade")
	}
	b.must(c.Freeze(false))
	b.live(newPerson(4))
	for range 3 {
		b.must(c.Reset(t.Context()))
		b.settle()
	}
	want := []string{"start", "adapted", "rollback", "adapted", "reset", "reset", "reset"}
	if !slices.Equal(b.causes(0), want) || b.using["hall"] != baseModel() {
		t.Errorf("the history is %v, want %v and the base model", b.causes(0), want)
	}
	if files, _ := filepath.Glob(filepath.Join(c.dir, "*.model")); len(files) != keptVersions || !errors.Is(c.RollBack(2), ErrNotFound) {
		t.Errorf("the files kept are %v", files)
	}
}

func TestAFullQueueDropsWindowsAndNeverWaits(t *testing.T) {
	b := start(t, t.TempDir(), baseModel(), true, "hall")
	w := newPerson(1).do("walk", flow.T).windows()[0]
	for range 2000 {
		b.now += flow.Step
		b.list()[0].Observe(&watch.Result{Frame: &capture.Frame{Time: b.now, Received: b.epoch.Add(b.now)}, People: []watch.Person{{Window: &w, Fresh: 1}}})
	}
	if dropped, held := b.list()[0].Status().WindowsDropped, len(b.list()[0].trails.of(0)); dropped < 1500 || held > 80 {
		t.Errorf("%d windows were dropped, and %d are held", dropped, held)
	}
}

func TestALessonReachesBridgedCamerasOutlastsAnUpgradeAndIsUndone(t *testing.T) {
	dir := t.TempDir()
	b := start(t, dir, baseModel(), false, "front", "side")
	lesson := b.teach("kick", newPerson(3))
	b.settle()
	newer := train(7)
	upgraded := start(t, dir, newer, false, "front", "side")
	for _, each := range []*box{b, upgraded} {
		for _, camera := range []string{"front", "side"} {
			each.expect(camera, "kick", 0.9)
			for _, action := range trained {
				each.expect(camera, action, 0.99)
			}
		}
	}
	_, err := upgraded.Undo(t.Context(), lesson.ID)
	upgraded.must(err)
	upgraded.settle()
	want := []string{"start", "lesson", "upgrade", "undo"}
	if !slices.Equal(upgraded.causes(1), want) || upgraded.using["front"] != newer || upgraded.using["side"] != newer || len(upgraded.Lessons()) > 0 {
		t.Errorf("the history is %v, want %v and no trace of the lesson", upgraded.causes(1), want)
	}
}

func TestANameForWavingTakesEveryWaveUntilAnOrdinaryOneIsShown(t *testing.T) {
	base := baseModel().Clone()
	base.Classes = []string{"fall", "lie", "sit", wave} // so what the person calls walking is a wave
	dir := t.TempDir()
	b := start(t, dir, base, true, "front", "side")
	teach := func(action string) {
		p, front := newPerson(uint64(len(action))), b.list()[0]
		for i := range 24 {
			b.show(p.do(trained[1+i%3], 60))
		}
		var ids []int
		for range 5 {
			ids = append(ids, front.takes.add(p.do("walk", 25)).ID)
		}
		_, err := front.Teach(t.Context(), action, ids)
		b.must(err)
		b.settle()
	}
	teach("help")
	waves := newPerson(99).examples("walk", 20)
	for i := range waves {
		waves[i].Label = "help"
	}
	b.live(newPerson(5))
	version := b.list()[0].Status().Version
	b = start(t, dir, base, true, "front", "side")
	for _, c := range b.list() {
		if got := accuracy(c.Model(), waves); got < 0.95 || b.list()[0].Status().Version != version {
			t.Errorf("after adapting and a restart, %.2f of other waves call for help: %+v", got, c.Status())
		}
	}
	b.expect("side", "sit", 0.99)
	teach(wave)
	if got := accuracy(b.using["side"], waves); got > 0.5 {
		t.Errorf("after a lesson on waving, %.2f of other waves still call for help", got)
	}
}

func TestAnActionThatBecomesCommonOutlastsTheNextLesson(t *testing.T) {
	b := start(t, t.TempDir(), baseModel(), true, "hall")
	b.teach("kick", newPerson(3))
	for i := range 16 {
		b.show(newPerson(uint64(i)).do("kick", 50))
	}
	b.teach("kick", newPerson(4))
	b.expect("hall", "kick", 0.95)
}

func TestALessonFromAnOlderDescriptorStillTeaches(t *testing.T) {
	dir := t.TempDir()
	start(t, dir, baseModel(), true, "hall").teach("kick", newPerson(3))
	wider, more := baseModel().Clone(), flow.Groups()[1].Channels
	wider.Descriptor, wider.Mean = flow.Groups()[:2], append(wider.Mean, make([]float32, more)...)
	wider.Scale, wider.Bank = slices.Concat(wider.Scale, slices.Repeat([]float32{1}, more)), make(recognize.Bank, len(trained))
	wider.Learners[0] = wider.Learners[0][:29]
	for _, e := range baseModel().References() {
		c := wider.Class(e.Label)
		wider.Bank[c] = append(wider.Bank[c], wider.Pack(wider.Widen(e.Window[:])))
	}
	m := start(t, dir, wider, true, "hall").using["hall"]
	if action, _ := opinion(m, rows(m.Widen(newPerson(8).do("kick", 20))).windows()); action != "kick" || len(m.Descriptor) != 2 {
		t.Errorf("a kick is %s", action)
	}
}

func TestNoLessonOnAnotherActionChangesAlerts(t *testing.T) {
	b := start(t, t.TempDir(), baseModel(), true, "hall")
	b.teach("kick", newPerson(3))
	b.teach("sit", newPerson(4))
	b.live(newPerson(2))
	m := b.using["hall"]
	for _, action := range known {
		w := &newPerson(5).do(action, flow.T).windows()[0]
		got, want := m.AlertScores(nil, w, m.Score(nil, w)), slices.Insert(baseModel().Score(nil, w), m.Class("kick"), -1)
		if !slices.Equal(got, want) {
			t.Errorf("on %s, alerts go by %v, want %v", action, got, want)
		}
	}
}

func TestBadLessonsAreRefusedAndLeaveNothing(t *testing.T) {
	b := start(t, t.TempDir(), baseModel(), true, "hall")
	c := b.list()[0]
	takes := []int{c.takes.add(newPerson(1).do("kick", 25)).ID}
	for _, bad := range []struct {
		action string
		takes  []int
		want   error
	}{
		{"<b>x", takes, ErrInvalid}, {"Down", takes, ErrInvalid}, {"Covered", takes, ErrInvalid}, {"kick", nil, ErrInvalid}, {"kick", []int{77}, ErrInvalid},
		{"kick", takes, ErrRefused}, // the camera has seen nothing else
	} {
		if _, err := c.Teach(t.Context(), bad.action, bad.takes); !errors.Is(err, bad.want) {
			t.Errorf("%s: got %v, want %v", bad.action, err, bad.want)
		}
	}
	if _, err := c.Record(t.Context(), 60); !errors.Is(err, ErrInvalid) || len(b.Lessons()) > 0 || c.Status().Version != 1 {
		t.Error(err, b.Lessons())
	}
}

var here = detect.Box{X: 100, Y: 100, W: 80, H: 40}

func (b *box) raise(event int64, action string, r rows) {
	b.show(r)
	b.Remember(event, b.list()[0].settings.Name, b.track, action, here)
	b.keepMoment(<-b.moments)
}

// raised returns which of a fall and a down get through, after a movement that ends in a place.
func (b *box) raised(r rows, place detect.Box) (actions []string) {
	b.show(r)
	result := &watch.Result{Events: []watch.Event{{Action: "fall", Track: b.track, Box: place}, {Action: "down", Track: b.track, Box: place}}}
	b.list()[0].veto(result)
	for _, e := range result.Events {
		actions = append(actions, e.Action)
	}
	return actions
}

func TestAFallMarkedWrongSilencesOnlyItsRepeats(t *testing.T) {
	dir, stumble := t.TempDir(), newPerson(5).do("fall", 40)
	b := start(t, dir, baseModel(), true, "hall")
	b.raise(1, "fall", stumble)
	var lesson Lesson
	for _, right := range []bool{true, false} {
		var err error
		lesson, err = b.Mark(t.Context(), 1, right)
		b.must(err)
	}
	b = start(t, dir, baseModel(), true, "hall")
	if got := b.raised(brighter(stumble), here); !slices.Equal(got, []string{"down"}) || len(b.Lessons()) != 1 || fingerprint(b.using["hall"]) != fingerprint(baseModel()) {
		t.Errorf("a repeat raises %v, with the lessons %v", got, b.Lessons())
	}
	if len(b.raised(newPerson(6).do("fall", 40), here)) != 2 || len(b.raised(stumble, detect.Box{X: 300, W: 80, H: 40})) != 2 {
		t.Error("another fall, or one in another place, is silenced")
	}
	_, err := b.Undo(t.Context(), lesson.ID)
	if err != nil || len(b.raised(stumble, here)) != 2 {
		t.Error("the undo left the mark", err)
	}
}

func TestAnotherActionMarkedWrongIsUnlearnedButNeverLying(t *testing.T) {
	b := start(t, t.TempDir(), baseModel(), true, "front", "side")
	odd := newPerson(5).do("kick", 20)
	mistake, _ := opinion(baseModel(), odd.windows())
	for seed := uint64(6); mistake == "fall" || mistake == recognize.Lie; seed++ {
		odd = newPerson(seed).do("kick", 20)
		mistake, _ = opinion(baseModel(), odd.windows())
	}
	b.raise(1, mistake, odd)
	_, err := b.Mark(t.Context(), 1, false)
	b.must(err)
	b.settle()
	if now, _ := opinion(b.using["front"], odd.windows()); now == mistake || b.using["side"] != baseModel() {
		t.Errorf("it is still %s, or another camera changed", mistake)
	}
	b.expect("front", mistake, 0.95)

	b.raise(2, recognize.Lie, newPerson(5).do(recognize.Lie, 30))
	for _, event := range []int64{2, 99} {
		if _, err := b.Mark(t.Context(), event, false); !errors.Is(err, ErrRefused) {
			t.Errorf("marking event %d wrong: %v", event, err)
		}
	}
}

// fromTheSide sees sitting as something like walking, with a sign of its own.
func fromTheSide(action string, r rows) (seen rows) {
	for _, row := range r {
		row = slices.Clone(row)
		for j := range used {
			if action == "sit" {
				row[j] += map[string]float32{"sit": -0.7, "walk": 0.5, "kick": 1}[known[j%len(known)]]
			}
		}
		seen = append(seen, row)
	}
	return seen
}

func TestABridgeGathersPairsLearnsAndLasts(t *testing.T) {
	dir := t.TempDir()
	b, p := start(t, dir, baseModel(), false, "front", "side"), newPerson(2)
	if s := b.list()[1].Status().Bridge; s.Mode != "waiting" || b.list()[0].Status().Bridge != nil {
		t.Errorf("%+v", s)
	}
	for i := range 18 {
		action := trained[1+i%3]
		r := p.do(action, 70)
		b.show(r, fromTheSide(action, r))
	}
	b.settle()
	s := b.list()[1].Status().Bridge
	if s.Mode != "paired" || s.Pairs < 20 || !s.InUse || s.AgreementBefore > 0.8 || s.AgreementAfter < 0.95 {
		t.Fatalf("%+v", s)
	}
	again := start(t, dir, baseModel(), false, "front", "side")
	if action, _ := opinion(again.using["side"], fromTheSide("sit", p.do("sit", 20)).windows()); action != "sit" || again.list()[1].Status().Bridge.Pairs != s.Pairs {
		t.Errorf("after a restart, sitting is %s", action)
	}
	again.expect("side", "fall", 1)
}

func TestCamerasThatShareNoViewFindNoPairsAndLoseNothing(t *testing.T) {
	b := start(t, t.TempDir(), baseModel(), false, "front", "side")
	for i := range 12 {
		b.show(newPerson(uint64(i)).do("walk", 70), newPerson(uint64(50+i)).do("walk", 70))
	}
	b.settle()
	if s := b.list()[1].Status().Bridge; s.Mode != "unlabelled" || s.Pairs > 0 || s.InUse || s.Reason == "" {
		t.Errorf("%+v", s)
	}
}

func TestALessonIsBentRoundADoubtfulFallInsteadOfRefused(t *testing.T) {
	blend := func(seed uint64, n int, fall float32) rows {
		r, falling := newPerson(seed).do("sit", n), newPerson(seed).do("fall", n)
		for i, row := range r {
			for j := range row {
				row[j] += fall * (falling[i][j] - row[j])
			}
		}
		return r
	}
	base, doubtful := baseModel().Clone(), float32(0)
	for answer(base, &blend(1, flow.T, doubtful).windows()[0]) != "fall" {
		doubtful += 0.01
	}
	base.Bank = slices.Clone(base.Bank)
	base.Bank[base.Class("fall")] = append(slices.Clone(base.Bank[base.Class("fall")]), base.Pack(blend(1, flow.T, doubtful+0.01)))
	b := start(t, t.TempDir(), base, false, "hall")
	var ids []int
	for seed := range uint64(5) {
		ids = append(ids, b.list()[0].takes.add(blend(2+seed, 25, 0.45)).ID)
	}
	_, err := b.list()[0].Teach(t.Context(), "sit", ids)
	b.must(err)
	slump := examplesOf(blend(9, 200, 0.45).windows(), "sit", 1)
	if before, after := accuracy(base, slump), accuracy(b.using["hall"], slump); after < before {
		t.Errorf("the lesson took its action from %.2f to %.2f", before, after)
	}
	b.expect("hall", "fall", 0.99)
}
