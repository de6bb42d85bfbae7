package stream

import (
	"encoding/json"
	"fmt"
	"math"

	"watchd/detect"
)

// Label is what a viewer is told about one track.
type Label struct {
	ID         int
	Box        detect.Box
	State      detect.State
	Action     string
	Confidence float64
}

// MarshalJSON writes the box as left, top, width and height in whole pixels.
func (l Label) MarshalJSON() ([]byte, error) {
	r := rectangle(l.Box)
	return json.Marshal(struct {
		ID         int     `json:"id"`
		Box        [4]int  `json:"box"`
		Action     string  `json:"action"`
		Confidence float64 `json:"confidence"`
		State      string  `json:"state"`
	}{l.ID, [4]int{r.Min.X, r.Min.Y, r.Dx(), r.Dy()}, l.Action, math.Round(100*l.Confidence) / 100, l.State.String()})
}

// caption is the text above the box. The page words it in the same way.
func (l Label) caption() string {
	if l.Confidence == 0 {
		return fmt.Sprintf("#%d %s", l.ID, l.Action)
	}
	return fmt.Sprintf("#%d %s %.0f%%", l.ID, l.Action, 100*l.Confidence)
}
