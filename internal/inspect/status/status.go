// Package status asks a running daemon how it is, and lays the answer out for a terminal.
package status

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/live/camera"
	"watchd/internal/web/access"
)

const (
	// rateOver is how long frames are counted for.
	rateOver = time.Second
	patience = 15 * time.Second
)

// Report is a daemon's state.
type Report struct {
	Box  string `json:"box"`
	Page string `json:"page"`
	// Faults is all that is wrong at present, and Notes the other warnings, such as that no receiver is set up, or that a room is dark as usual.
	Faults        []string                `json:"faults"`
	Notes         []string                `json:"notes"`
	Cameras       []Camera                `json:"cameras"`
	Receivers     []alerts.ReceiverStatus `json:"receivers"`
	Storage       store.Usage             `json:"storage"`
	Configuration alerts.FileState        `json:"configuration"`
}

// Camera is a camera as the API shows it, with its rate and what the rules make of it.
type Camera struct {
	camera.Status
	Tracks []struct {
		ID     int    `json:"id"`
		Action string `json:"action"`
	} `json:"tracks"`
	// Rate is in analysed frames a second.
	Rate   float64 `json:"rate"`
	Fall   bool    `json:"fall"`
	Fault  bool    `json:"fault"`
	Paused bool    `json:"paused"`
}

// Ask returns the state of the daemon that uses a state folder. It takes a second.
func Ask(ctx context.Context, stateDir string) (*Report, error) {
	daemon, err := access.Dial(stateDir)
	if errors.Is(err, access.ErrNotRunning) && isFull(stateDir) {
		return nil, fmt.Errorf("the disk of %s is full, so a daemon could not leave its address there; see its log", stateDir)
	} else if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("watchd gave no answer at %s in %v", daemon.URL, patience))
	defer cancel()
	var (
		before, after []Camera
		alerting      alerts.Status
	)
	if err := get(ctx, daemon, "/api/cameras", &before); err != nil {
		return nil, err
	}
	began := time.Now()
	time.Sleep(rateOver)
	if err := get(ctx, daemon, "/api/cameras", &after); err != nil {
		return nil, err
	}
	over := time.Since(began)
	if err := get(ctx, daemon, "/api/alerts", &alerting); err != nil {
		return nil, err
	}
	r := newReport(before, after, over, alerting)
	r.Page = daemon.Page
	if err := get(ctx, daemon, "/healthz", new(any)); err != nil {
		r.Faults = append(r.Faults, err.Error())
	}
	return r, nil
}

func isFull(folder string) bool {
	var disk syscall.Statfs_t
	return syscall.Statfs(folder, &disk) == nil && disk.Blocks > 0 && disk.Bavail == 0
}

func get(ctx context.Context, daemon *access.Client, path string, into any) error {
	response, err := daemon.Get(ctx, path)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		var refusal struct{ Error string }
		_ = json.NewDecoder(response.Body).Decode(&refusal) // the status will do without it
		return fmt.Errorf("%s%s: %s", daemon.URL, path, cmp.Or(refusal.Error, response.Status))
	}
	if err := json.NewDecoder(response.Body).Decode(into); err != nil {
		return fmt.Errorf("%s%s: %w", daemon.URL, path, err)
	}
	return nil
}

func newReport(before, after []Camera, over time.Duration, alerting alerts.Status) *Report {
	r := &Report{
		Box: alerting.Box, Faults: []string{}, Cameras: []Camera{}, Receivers: alerting.Receivers, Storage: alerting.Storage, Configuration: alerting.Configuration,
		Notes: slices.DeleteFunc(alerting.Warnings, func(w string) bool { return slices.Contains(alerting.Faults, w) }),
	}
	if !alerting.SecondLook {
		r.Notes = append(r.Notes, "there is no second look, so most people who roll out of bed or whose fall was not seen are missed, "+
			"and beds, televisions and mirrors need zones and masks; see \"The second look\" in docs/people.md")
	}
	for _, c := range after {
		// A reload may have added or restarted it meanwhile.
		if i := slices.IndexFunc(before, func(s Camera) bool { return s.Name == c.Name }); i >= 0 {
			c.Rate = math.Round(float64(max(c.FramesAnalyzed-before[i].FramesAnalyzed, 0)) / over.Seconds())
		}
		if i := slices.IndexFunc(alerting.Cameras, func(s notify.Camera) bool { return s.Name == c.Name }); i >= 0 {
			ruled := alerting.Cameras[i]
			c.Fall, c.Fault, c.Paused = ruled.Fall, ruled.Fault, ruled.PauseMinutes > 0
		}
		r.Cameras = append(r.Cameras, c)
		switch trouble := c.Name + ": " + cmp.Or(strings.Trim(c.Error+"; "+c.Notice, "; "), c.Sight.Problem); {
		case c.Sight.Expected && !c.Fault && c.Online:
			r.Notes = append(r.Notes, trouble)
		case c.Sight.Cause != "" || !c.Online:
			r.Faults = append(r.Faults, trouble)
		case c.Fault:
			r.Faults = append(r.Faults, c.Name+": it works for now, but its fault stays open until it has proved steady")
		}
	}
	r.Faults = append(r.Faults, alerting.Faults...)
	return r
}
