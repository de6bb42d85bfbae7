package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/boombuler/barcode/qr"

	"watchd/capture"
	"watchd/internal/alerting/alerts"
	"watchd/internal/config"
	"watchd/internal/inspect/discover"
	"watchd/internal/live/camera"
)

const (
	// searchTime is how long cameras have to answer a search.
	searchTime = 3 * time.Second
	// checkPatience allows for a camera whose key frames are far apart, and is less than proxies wait.
	checkPatience = 50 * time.Second
	// maxQRText is in bytes. A longer text makes a code too fine to scan from a screen.
	maxQRText = 500
)

// foreignVariable matches what Frigate and go2rtc fill in from their own environment.
var foreignVariable = regexp.MustCompile(`\{[A-Z_][^}]*\}`)

func (s *Server) setupRoutes(mux *router) {
	mux.HandleFunc("POST /api/setup/discover", findCameras)
	mux.HandleFunc("POST /api/setup/check", checkCamera)
	mux.HandleFunc("POST /api/setup/import", s.importCameras)
	mux.HandleFunc("POST /api/setup/qr", makeQRCode)
	mux.HandleFunc("PUT /api/cameras/{camera}/drill", s.withCamera(func(w http.ResponseWriter, r *http.Request, c *camera.Camera) {
		started := time.Now()
		s.Alerts.ExpectDrill(c.Name(), true, grantOf(r).Name)
		reply(w, http.StatusOK, map[string]any{"started": started, "seconds": alerts.DrillTime.Seconds()})
	}))
	mux.HandleFunc("DELETE /api/cameras/{camera}/drill", s.withCamera(func(w http.ResponseWriter, r *http.Request, c *camera.Camera) {
		s.Alerts.ExpectDrill(c.Name(), false, grantOf(r).Name)
		w.WriteHeader(http.StatusNoContent)
	}))
}

type foundCamera struct {
	Name      string `json:"name"`
	Address   string `json:"address,omitempty"`
	Source    string `json:"source,omitempty"`
	Substream string `json:"substream,omitempty"`
}

// findCameras sends a password only to the camera that the request names, since anything can answer a search.
func findCameras(w http.ResponseWriter, r *http.Request) {
	var body struct{ Address, Username, Password string }
	if !readJSON(w, r, &body) {
		return
	}
	var (
		devices []discover.Device
		cameras []discover.Camera
		err     error
	)
	if body.Address == "" {
		devices, err = discover.Search(r.Context(), []string{discover.Everyone}, searchTime)
		cameras = discover.Webcams("/")
	} else {
		var device discover.Device
		if device, err = discover.At(body.Address); err == nil {
			cameras, err = device.Cameras(r.Context(), discover.Login{Username: body.Username, Password: body.Password})
		}
	}
	found := []foundCamera{}
	for _, d := range devices {
		found = append(found, foundCamera{Name: cmp.Or(strings.TrimSpace(d.Name+" "+d.Model), "A camera"), Address: d.Address()})
	}
	for _, c := range cameras {
		found = append(found, foundCamera{Name: c.Name, Source: c.Source, Substream: c.Substream})
	}
	if err != nil && len(found) == 0 {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	reply(w, http.StatusOK, found)
}

// checkCamera gives no picture, which would get around privacy mode.
func checkCamera(w http.ResponseWriter, r *http.Request) {
	var body struct{ Source, Substream, Username, Password, Fingerprint string }
	if !readJSON(w, r, &body) {
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), checkPatience)
	defer cancel()
	check := func(address string) error {
		if err := config.CheckPageSource(address); err != nil {
			return fmt.Errorf("the source %w", err)
		}
		source, err := capture.NewCamera(capture.Source{URL: address, Username: body.Username, Password: body.Password, Fingerprint: body.Fingerprint})
		if err == nil {
			_, err = source.Check(ctx)
		}
		return err
	}
	if err := check(body.Source); err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	if body.Substream != "" {
		if err := check(body.Substream); err != nil {
			fail(w, http.StatusBadRequest, "the small stream: "+err.Error())
			return
		}
	}
	w.WriteHeader(http.StatusNoContent)
}

// importCameras saves each camera by itself, so that one which is refused holds up no other.
func (s *Server) importCameras(w http.ResponseWriter, r *http.Request) {
	var body struct{ Text string }
	if !readJSON(w, r, &body) {
		return
	}
	cameras, err := discover.Import(body.Text)
	if err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	outcomes := make([]map[string]string, len(cameras))
	for i, c := range cameras {
		outcomes[i] = map[string]string{"name": c.Name}
		err := s.Alerts.Edit(grantOf(r).Name, func(d *config.Draft) error {
			switch {
			case d.Has(config.Cameras, c.Name):
				return errExists
			case foreignVariable.MatchString(c.Source + c.Substream):
				return errors.New("not saved, because its address has a {VARIABLE}; put the value in its place")
			}
			return d.Put(config.Cameras, c.Name, config.Keys{"source": c.Source, "substream": c.Substream})
		})
		if err != nil {
			outcomes[i]["error"] = err.Error()
		}
	}
	reply(w, http.StatusOK, outcomes)
}

func makeQRCode(w http.ResponseWriter, r *http.Request) {
	var body struct{ Text string }
	if !readJSON(w, r, &body) {
		return
	}
	if body.Text == "" || len(body.Text) > maxQRText {
		fail(w, http.StatusBadRequest, fmt.Sprintf(`"text" must have from 1 to %d bytes`, maxQRText))
		return
	}
	code, err := qr.Encode(body.Text, qr.Q, qr.Unicode)
	if err != nil {
		fail(w, http.StatusInternalServerError, "making the code: "+err.Error())
		return
	}
	rows := make([][]bool, code.Bounds().Dy())
	for y := range rows {
		for x := range code.Bounds().Dx() {
			rows[y] = append(rows[y], code.At(x, y) == color.Black)
		}
	}
	reply(w, http.StatusOK, rows)
}
