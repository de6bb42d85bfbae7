package learning

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALostHistoryKeepsItsModelsAndTheirNumbers(t *testing.T) {
	dir := t.TempDir()
	b := start(t, dir, baseModel(), true, "hall")
	b.live(newPerson(2))
	b.must(os.Truncate(filepath.Join(b.list()[0].dir, "history"), 40))
	again := start(t, dir, baseModel(), true, "hall")
	if s := again.list()[0].Status(); s.Version != 3 {
		t.Errorf("%+v", s)
	}
	again.must(again.list()[0].RollBack(2))
	if fingerprint(again.using["hall"]) != fingerprint(b.using["hall"]) {
		t.Error("version 2 is no longer the model that it was")
	}
}

func TestABridgeThatTurnsOutWorseIsWithdrawn(t *testing.T) {
	b, p := start(t, t.TempDir(), baseModel(), false, "front", "side"), newPerson(2)
	side := b.list()[1]
	wrong := baseModel().Clone()
	sit, walk := wrong.Class("sit"), wrong.Class("walk")
	wrong.Learners[sit], wrong.Learners[walk] = wrong.Learners[walk], wrong.Learners[sit]
	side.record.Bridge = BridgeStatus{Mode: "unlabelled", InUse: true}
	b.must(side.publish(wrong, "bridged", startLayer))
	for i := range 18 {
		r := p.do(trained[1+i%3], 70)
		b.show(r, r)
	}
	b.settle()
	if s := side.Status().Bridge; s.InUse || !strings.Contains(s.Reason, "withdrawn") || b.using["side"] != baseModel() {
		t.Errorf("%+v", s)
	}
}
