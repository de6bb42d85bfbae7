package daemon

import (
	"context"
	"sync"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/config"
	"watchd/internal/live/camera"
	"watchd/internal/live/learning"
	"watchd/internal/recording"
	"watchd/recognize"
	"watchd/watch"
)

// feed is a camera, with the settings that it was opened on.
type feed struct {
	*camera.Camera
	settings config.Camera
	pipeline *watch.Pipeline
	saved    savedRoom
	learner  *learning.Camera
	recorder *recording.Recorder // nil unless it records
	cancel   context.CancelFunc  // nil until it runs
	running  sync.WaitGroup
}

func (d *Daemon) feeds() []*feed {
	if feeds := d.cameras.Load(); feeds != nil {
		return *feeds
	}
	return nil
}

// Cameras returns the cameras, in the configuration's order.
func (d *Daemon) Cameras() (cameras []*camera.Camera) {
	for _, f := range d.feeds() {
		cameras = append(cameras, f.Camera)
	}
	return cameras
}

func startCameras(ctx context.Context, feeds []*feed) {
	for _, f := range feeds {
		ctx, cancel := context.WithCancel(ctx)
		f.cancel = cancel
		f.running.Go(func() { f.Run(ctx) })
	}
}

// stopCameras ends their viewers too, and frees them.
func stopCameras(feeds []*feed) {
	for _, f := range feeds {
		if f.cancel != nil {
			f.cancel()
		}
	}
	for _, f := range feeds {
		f.running.Wait()
		f.Close()
		if f.recorder != nil {
			f.recorder.Close()
		}
		_ = f.saveRoom(true) // the next start draws the map again
	}
}

func (d *Daemon) openCamera(settings config.Camera, model *recognize.Model) (*feed, error) {
	d.secrets.Add(settings.Credentials())
	source, err := capture.NewCamera(settings.Capture())
	if err != nil {
		return nil, err
	}
	var substream *capture.Camera
	if small := settings.Small(); small != nil {
		d.secrets.Add(small.Credentials())
		if substream, err = capture.NewCamera(small.Capture()); err != nil {
			return nil, err
		}
	}
	finder, err := watch.Detector(detect.Options{Detector: settings.Detector, SecondLook: d.secondLook})
	if err != nil {
		return nil, err
	}
	p := watch.New(finder, model)
	f := &feed{settings: settings, pipeline: p}
	f.Camera = camera.New(camera.Options{
		Name: settings.Name, Source: source, Substream: substream, Pipeline: p, Privacy: settings.Privacy, Decoder: capture.Hardware(settings.Decoder), Log: d.log, Mask: d.secrets.Line,
		Share: &d.share, Learn: func(r *watch.Result) { f.learner.Observe(r) },
	})
	return f, nil
}
