package daemon

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"watchd/capture"
	"watchd/internal/config"
	"watchd/internal/web/access"
)

// checkPatience is how long a camera may take to give a picture: as long as run waits for a key frame.
const checkPatience = 90 * time.Second

// Check opens the certificate, models and video files that a configuration names, and with connect
// its cameras too. It opens no port, and writes nothing.
func Check(ctx context.Context, cfg config.Config, connect bool) error {
	if err := checkCertificate(&cfg); err != nil {
		return err
	}
	d := Daemon{log: zap.NewNop()}
	if err := d.openSecondLook(cfg.SecondLook); err != nil {
		return err
	}
	p, err := d.prepare(&cfg)
	if err != nil {
		return err
	}
	stopCameras(p.fresh)
	return d.checkCameras(ctx, cfg.Cameras, connect)
}

func checkCertificate(cfg *config.Config) (err error) {
	if cfg.TLS.Certificate != "" {
		_, err = access.LoadCertificate(cfg.TLS.Certificate, cfg.TLS.Key)
	}
	return err
}

// checkEdit refuses what Check refuses, of all that an edit has changed. A file that has gone
// from under a camera is that camera's fault, and must not block edits such as turning privacy on.
func (d *Daemon) checkEdit(ctx context.Context, cfg *config.Config) error {
	running := d.Config()
	if !reflect.DeepEqual(cfg.TLS, running.TLS) {
		if err := checkCertificate(cfg); err != nil {
			return err
		}
	}
	d.hideSecrets(cfg)
	changed := slices.DeleteFunc(slices.Clone(cfg.Cameras), func(c config.Camera) bool {
		return slices.ContainsFunc(running.Cameras, func(old config.Camera) bool {
			return old.ID == c.ID && old.Source == c.Source && old.Substream == c.Substream
		})
	})
	return d.checkCameras(ctx, changed, false)
}

func (d *Daemon) checkCameras(ctx context.Context, cameras []config.Camera, connect bool) error {
	faults := make([]error, len(cameras))
	var checks sync.WaitGroup
	for i, settings := range cameras {
		checks.Go(func() {
			if err := CheckCamera(ctx, settings, connect); err != nil {
				faults[i] = fmt.Errorf("%s: %s", settings.Name, d.secrets.Line(err.Error()))
			}
		})
	}
	checks.Wait()
	return errors.Join(faults...)
}

// CheckCamera decodes a frame of a video file, and with connect of any other source.
// It leaves out a main stream that privacy mode would not open.
func CheckCamera(ctx context.Context, settings config.Camera, connect bool) error {
	check := func(stream *config.Camera) (err error) {
		if connect || stream.IsFile() {
			_, err = examine(ctx, stream, (*capture.Camera).Check)
		}
		return err
	}
	small := settings.Small()
	if small == nil || !settings.Privacy {
		if err := check(&settings); err != nil || small == nil {
			return err
		}
	}
	if err := check(small); err != nil {
		return fmt.Errorf("substream: %w", err)
	}
	return nil
}

// Probe measures a camera's source. It returns what it had learnt even if the camera fails.
func Probe(ctx context.Context, settings config.Camera) (capture.Info, error) {
	return examine(ctx, &settings, (*capture.Camera).Probe)
}

func examine(ctx context.Context, settings *config.Camera, how func(*capture.Camera, context.Context) (capture.Info, error)) (capture.Info, error) {
	source, err := capture.NewCamera(settings.Capture())
	if err != nil {
		return capture.Info{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, checkPatience)
	defer cancel()
	return how(source, ctx)
}
