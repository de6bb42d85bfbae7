package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"watchd/internal/alerting/store"
)

const storedDays = 20 // within what is kept by default

// measureRoutes times the routes whose cost could grow with the store or the cameras.
func measureRoutes(b *bench) error {
	for _, size := range []struct{ cameras, events int }{{2, 1000}, {64, 1_000_000}} {
		fmt.Printf("  %d cameras, %d events\n", size.cameras, size.events)
		if err := b.apart(func(b *bench) error { return b.timeRoutes(size.cameras, size.events) }); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) timeRoutes(cameras, events int) error {
	if err := fillStore(filepath.Join(b.scratch, "state"), cameras, events); err != nil {
		return err
	}
	// The cameras are offline, so that the daemon's CPU time is that of the requests.
	nowhere, err := freeAddress()
	if err != nil {
		return err
	}
	settings := "cameras:\n"
	for n := range cameras {
		settings += fmt.Sprintf("  c%d: {source: 'rtsp://%s/'}\n", n, nowhere)
	}
	config, err := b.write("config.yaml", settings)
	if err != nil {
		return err
	}
	d, err := b.startDaemon("state", "--config", config)
	if err != nil {
		return err
	}
	if err := errors.Join(b.await(func() error { _, err := d.ask("/api/alerts", ""); return err }), b.sleep(3*time.Second)); err != nil {
		return err
	}
	yesterday := time.Now().AddDate(0, 0, -1).Format(time.DateOnly)
	for _, path := range []string{
		"/api/cameras", "/api/alerts", "/api/learning", "/metrics", "/api/events", "/api/events?limit=1000", "/api/events?camera=c1&action=fall",
		"/api/events?open=true", "/api/events/filters", "/api/activity?summed=true&day=" + yesterday, "/api/activity?day=" + yesterday, "/api/events.csv",
	} {
		f, err := b.median(func(*bench) (figures, error) {
			before, early := d.usage()
			_, failure := d.ask(path, "")
			after, late := d.usage()
			return figures{"ms": 1000 * (after.cpu - before.cpu).Seconds()}, errors.Join(early, failure, late)
		})
		if err != nil {
			return err
		}
		note(path+", ms", f["ms"])
	}
	spent, err := d.usage()
	note("peak, MB", spent.peak)
	return err
}

// fillStore spreads events over the last days, and gives every camera five actions in each slot of the last two.
func fillStore(dir string, cameras, events int) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	s, err := store.Open(dir, store.Limits{MaxBytes: math.MaxInt64})
	if err != nil {
		return err
	}
	defer s.Close()
	now, actions := time.Now(), []string{"walk", "sit", "stand", "lie", "fall"}
	changes := store.Changes{Events: map[int64]store.Event{}}
	for at := now.AddDate(0, 0, -2); at.Before(now); at = at.Add(store.Slot) {
		for n := range cameras * len(actions) {
			changes.Activity = append(changes.Activity, store.Activity{Start: at, Camera: fmt.Sprint("c", n%cameras), Action: actions[n/cameras], Seconds: 12})
		}
	}
	for n := events; n > 0; n-- {
		at, camera, action := now.Add(-storedDays*24*time.Hour/time.Duration(events)*time.Duration(n)), fmt.Sprint("c", n%cameras), actions[n%len(actions)]
		changes.Events[at.UnixMilli()] = store.Event{ID: at.UnixMilli(), Time: at, Camera: camera, Action: action, Rule: action, Message: "Someone was seen on " + camera}
		if n%1000 == 1 {
			if err := s.Save(changes); err != nil {
				return err
			}
			changes = store.Changes{Events: map[int64]store.Event{}}
		}
	}
	return nil
}
