package status

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"watchd/internal/live/sight"
)

// Write lays the report out for people.
func (r *Report) Write(to io.Writer) error {
	w := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "watchd on %s is running at %s\n", r.Box, r.Page)
	if len(r.Cameras) > 0 {
		fmt.Fprintln(w, "\nCAMERA\tSTATE\tSIZE\tFRAMES/S\tUNSEEN\tDROPPED\tVIEWERS\tPEOPLE")
	}
	for _, c := range r.Cameras {
		size := "-"
		if c.Width > 0 {
			size = fmt.Sprintf("%d×%d", c.Width, c.Height)
		}
		unseen := time.Duration(c.UnseenSeconds) * time.Second
		fmt.Fprintf(w, "%s\t%s\t%s\t%.0f\t%v\t%d\t%d\t%s\n", c.Name, c.state(), size, c.Rate, unseen, c.FramesDropped, c.Viewers, c.people())
	}
	if len(r.Receivers) > 0 {
		fmt.Fprintln(w, "\nRECEIVER\tKIND\tSTATE\tWAITING")
	}
	for _, receiver := range r.Receivers {
		state := "ok"
		if receiver.Error != "" {
			state = "failing"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\n", receiver.Name, receiver.Kind, state, receiver.Waiting)
	}
	fmt.Fprintf(w, "\nClips and snapshots take %s of their %s, and the disk has %s free.\n\n", bytes(r.Storage.Bytes), bytes(r.Storage.MaxBytes), bytes(r.Storage.Free))
	for _, note := range r.Notes {
		fmt.Fprintln(w, "Note:", note)
	}
	for _, fault := range r.Faults {
		fmt.Fprintln(w, "Fault:", fault)
	}
	var unwatched []string
	for _, c := range r.Cameras {
		if !c.Sight.Sees {
			unwatched = append(unwatched, c.Name)
		}
	}
	if len(unwatched) > 0 {
		fmt.Fprintf(w, "A fall could be missed now on %s.\n", strings.Join(unwatched, ", "))
	} else if len(r.Faults) == 0 {
		fmt.Fprintln(w, "No faults.")
	}
	return w.Flush()
}

func (c *Camera) state() string {
	state := "online"
	switch {
	case !c.Online:
		state = "offline"
	case c.Sight.Cause == sight.Offline:
		state = "unsteady"
	case c.Sight.Cause == sight.Busy:
		state = "overloaded"
	case !c.Sight.Sees && c.Sight.Cause != sight.Paused:
		state = string(c.Sight.Cause)
	case c.Idle:
		state = "idle"
	}
	if c.Paused {
		state += ", paused"
	}
	if c.Fall {
		state += ", FALL"
	}
	return state
}

// people returns their number, and the actions of the first few.
func (c *Camera) people() string {
	const shown = 4
	var actions []string
	for _, track := range c.Tracks {
		actions = append(actions, track.Action)
	}
	if len(actions) == 0 {
		return "0"
	} else if len(actions) > shown {
		actions = append(actions[:shown], "…")
	}
	return fmt.Sprintf("%d (%s)", len(c.Tracks), strings.Join(actions, ", "))
}

func bytes(n int64) string {
	if n < 1e9 {
		return fmt.Sprintf("%.0f MB", float64(n)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(n)/1e9)
}
