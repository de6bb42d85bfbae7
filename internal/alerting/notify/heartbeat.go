package notify

import (
	"context"
	"net/http"
	"time"
)

// Heartbeat fetches an address at once and then at intervals, until ctx ends, so that its owner can
// raise the alarm when the box has died. It skips a beat while the box is not well, and reports each outcome.
func Heartbeat(ctx context.Context, address string, every time.Duration, well func() bool, report func(error)) {
	for {
		if well() {
			err := beat(ctx, address)
			if ctx.Err() != nil {
				return
			}
			report(err)
		}
		if !sleep(ctx, every) {
			return
		}
	}
}

func beat(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	return do(request)
}
