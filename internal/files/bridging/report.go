package bridging

import (
	"fmt"
	"io"
	"strings"

	"watchd/viewbridge"
)

// Report writes what each part of a bridge added to the camera's own model.
func Report(w io.Writer, mode string, b *viewbridge.Bridge) error {
	var out strings.Builder
	fmt.Fprintf(&out, "Mode: %s. Of %d target clips, %d have a label and %d got one from their pair.\n\n", mode, len(b.Target), b.Given, b.Carried)
	fmt.Fprintf(&out, "%-30s %8s %8s %6s %6s\n", "part", "held out", "reverse", "score", "added")
	for _, p := range b.Parts {
		heldOut, mark := "-", ""
		if b.Given+b.Carried > 0 {
			heldOut = fmt.Sprintf("%.1f", 100*p.HeldOut)
		}
		if p.Chosen {
			mark = "  chosen"
		}
		fmt.Fprintf(&out, "%-30s %8s %8.1f %6.1f %+6.1f%s\n", p.Name, heldOut, 100*p.Reverse, 100*p.Score, 100*(p.Score-b.Parts[0].Score), mark)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
