package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// daemon is a running watchd.
type daemon struct {
	*process
	url, state string
}

// startDaemon runs watchd on its defaults, with a state folder of the given name.
func (b *bench) startDaemon(name string, flags ...string) (*daemon, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	d := &daemon{url: "http://" + address, state: filepath.Join(b.scratch, name)}
	d.process, err = b.start(b.watchd, append([]string{"run", "--listen", address, "--state", d.state}, flags...)...)
	return d, err
}

// ask returns a route's reply. With a WebRTC offer, it posts that.
func (d *daemon) ask(path, offer string) ([]byte, error) {
	token, err := os.ReadFile(filepath.Join(d.state, "admin.token"))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequest(http.MethodGet, d.url+path, strings.NewReader(offer))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	if offer != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/sdp")
	}
	response, err := (&http.Client{Timeout: 4 * patience}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s: %s: %s", path, response.Status, body)
	}
	return body, err
}

// work shows that a daemon does its job while it is measured. Its numbers are sums over the cameras.
type work struct {
	looks, people, viewers float64
	first, last            float64 // frames analysed by the first and the last look
	early, dropped         float64 // frames dropped by then
}

func (w *work) look(d *daemon) error {
	var cameras []struct {
		Name, Error string
		Online      bool
		Analyzed    float64 `json:"frames_analyzed"`
		Dropped     float64 `json:"frames_dropped"`
		Viewers     float64
		Tracks      []struct{}
	}
	body, err := d.ask("/api/cameras", "")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, &cameras); err != nil {
		return err
	}
	w.last, w.dropped, w.viewers = 0, 0, 0
	for _, c := range cameras {
		if !c.Online {
			return fmt.Errorf("%s is offline: %s", c.Name, c.Error)
		}
		w.last, w.dropped, w.viewers, w.people = w.last+c.Analyzed, w.dropped+c.Dropped, w.viewers+c.Viewers, w.people+float64(len(c.Tracks))
	}
	if w.looks++; w.looks == 1 {
		w.first, w.early = w.last, w.dropped
	}
	return nil
}

// addTo gives a run's figures the mean number of people, and the frames analysed each second.
func (w *work) addTo(f figures) {
	f["people"], f["rate"], f["dropped"] = w.people/w.looks, (w.last-w.first)/f["seconds"], w.dropped
	f["dropped early"] = w.early
}
