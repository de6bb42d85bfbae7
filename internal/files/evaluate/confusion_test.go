package evaluate_test

import (
	"strings"
	"testing"

	"watchd/internal/files/evaluate"
	"watchd/internal/files/labels"
	"watchd/recognize"
)

func TestPrecisionAndRecallCountRowsByTheirCommonestAction(t *testing.T) {
	var spans []labels.Span
	for _, row := range []string{"sit:sit sit walk", "sit:walk", "Walk:unknown walk walk", "other:unknown", "walk:", ":sit"} {
		label, actions, _ := strings.Cut(row, ":")
		span := labels.Span{Row: labels.Row{Label: label}}
		for action := range strings.FieldsSeq(actions) {
			span.Sightings = append(span.Sightings, labels.Sighting{Action: action})
		}
		spans = append(spans, span)
	}
	var out strings.Builder
	if err := evaluate.Compare(spans, &recognize.Model{Classes: []string{"sit", "walk"}}).Print(&out); err != nil {
		t.Fatal(err)
	}
	words := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"sit unknown walk sit 1 0 1 unknown 0 1 0 walk 0 1 1",
		"sit 2 100.0% 50.0% unknown 1 50.0% 100.0% walk 2 50.0% 50.0%",
		"60.0% of 5 rows, 62.5% of 8 frames Nobody was found in 1",
	} {
		if !strings.Contains(words, want) {
			t.Errorf("%q is missing from\n%s", want, out.String())
		}
	}
}
