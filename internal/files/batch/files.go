package batch

import (
	"context"
	"errors"

	"watchd/capture"
	"watchd/detect"
	"watchd/recognize"
	"watchd/watch"
)

// Files says how recorded videos are analysed. Its functions may be called from several goroutines.
type Files struct {
	Boxes  Boxes
	Detect detect.Options
	// View turns and stretches each video.
	View capture.View
	// Masks are hidden from analysis, and to lie in a Rest zone is to rest.
	Masks, Rest []detect.Polygon
	// Model may be nil, for windows without actions.
	Model *recognize.Model
	// Warn, if given, is told of a video that is cut off. Its frames are still used.
	Warn func(error)
	// Progress, if given, is told of each further share of a video done. A video's shares add up to 1.
	Progress func(share float64)
	// Watch, if given, sees every result of every video.
	Watch func(path string, r *watch.Result)
}

// Analyze runs a new pipeline over a video, and calls each with every frame. The result is
// nil for the frames between those analysed.
func (f Files) Analyze(ctx context.Context, path string, each func(*capture.Frame, *watch.Result) error) error {
	var done float64
	advance := func(share float64) {
		if f.Progress != nil && share > done {
			f.Progress(share - done)
			done = share
		}
	}
	defer advance(1)

	video, err := capture.OpenViewed(path, f.View)
	if err != nil {
		return err
	}
	defer video.Close()
	finder, err := f.Boxes.Finder(path, f.Detect)
	if err != nil {
		return err
	}
	p := watch.New(finder, f.Model)
	defer p.Close()
	p.SetMasks(f.Masks)
	p.SetPlaces(f.Rest, nil)

	err = p.Play(ctx, video, func(frame *capture.Frame, result *watch.Result) error {
		if result != nil && f.Watch != nil {
			f.Watch(path, result)
		}
		if length := video.Duration(); length > 0 {
			advance(min(frame.Time.Seconds()/length.Seconds(), 1))
		}
		return each(frame, result)
	})
	if !errors.Is(err, capture.ErrCutOff) {
		return err
	}
	if f.Warn != nil {
		f.Warn(err)
	}
	return nil
}
