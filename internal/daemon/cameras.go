package daemon

import (
	"fmt"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/camera"
	"watchd/internal/config"
	"watchd/internal/learning"
	"watchd/internal/pipeline"
	"watchd/recognize"
)

// openCameras makes the cameras, or none.
func (d *Daemon) openCameras(cfg config.Config) ([]*camera.Camera, error) {
	model, err := recognize.Load(cfg.Model)
	if err != nil {
		return nil, err
	}
	d.learning = learning.New(cfg.StateDir, d.log)
	var cameras []*camera.Camera
	for _, settings := range cfg.Cameras {
		c, err := d.openCamera(settings, model)
		if err != nil {
			for _, opened := range cameras {
				opened.Close()
			}
			return nil, fmt.Errorf("%s: %w", settings.Name, err)
		}
		cameras = append(cameras, c)
	}
	return cameras, nil
}

func (d *Daemon) openCamera(settings config.Camera, model *recognize.Model) (*camera.Camera, error) {
	d.secrets.Add(settings.Credentials())
	source, err := capture.NewCamera(settings.Capture())
	if err != nil {
		return nil, err
	}
	if settings.Model != "" {
		if model, err = recognize.Load(settings.Model); err != nil {
			return nil, err
		}
	}
	finder, err := pipeline.Detector(detect.Options{Detector: settings.Detector})
	if err != nil {
		return nil, err
	}
	p := pipeline.New(finder, model)
	learner := d.learning.Add(learning.Settings{Name: settings.Name, Base: model, Adapt: settings.Adapts(), Sources: settings.LearnFrom, Use: p.SetModel})
	return camera.New(camera.Options{
		Name: settings.Name, Source: source, Pipeline: p, Privacy: settings.Privacy, Learn: learner.Observe, Log: d.log, Mask: d.secrets.Line,
	}), nil
}
