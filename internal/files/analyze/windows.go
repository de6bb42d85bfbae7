package analyze

import (
	"context"
	"errors"

	"watchd/capture"
	"watchd/flow"
	"watchd/internal/files/batch"
	"watchd/watch"
)

// Windows hands every track's windows to add, video by video in the order given, and calls
// end after each video. Fresh of a window's rows are new.
func Windows(ctx context.Context, files batch.Files, videos []string, add func(track int, w *flow.Window, fresh int), end func()) error {
	const ahead = 512 // windows: some tens of megabytes
	type sighting struct {
		track, fresh int
		window       flow.Window
	}
	seen := false
	err := batch.InOrder(ctx, len(videos), ahead, func(ctx context.Context, i int, emit func(*sighting)) error {
		defer emit(nil)
		return files.Analyze(ctx, videos[i], func(_ *capture.Frame, r *watch.Result) error {
			if r == nil {
				return nil
			}
			for _, p := range r.People {
				if p.Window != nil {
					emit(&sighting{p.ID, p.Fresh, p.Window.Clone()})
				}
			}
			return nil
		})
	}, func(_ int, s *sighting) error {
		if s == nil {
			end()
		} else {
			add(s.track, &s.window, s.fresh)
			seen = true
		}
		return nil
	})
	if err == nil && !seen {
		return errors.New("nobody was found in any of the videos; use --boxes frame for clips that are cropped to the person")
	}
	return err
}
