package inspect

import (
	"context"
	"errors"
	"time"

	"github.com/sightline/sightline"
)

const (
	// restPerWork keeps the inspector to a fiftieth of the game's time, however many pages are open.
	restPerWork = 49
	// maxRest keeps one look that the system happened to interrupt from freezing the page.
	maxRest  = time.Second
	patience = 3 * time.Second
)

// turns lets one request at a time read the server, so one that has stopped ticking collects no queue of them.
type turns struct {
	server *sightline.Server
	taken  chan struct{}
	// spent is the time taken from all ticks so far. Only the goroutine that ticks uses it.
	spent time.Duration
}

func newTurns(server *sightline.Server) *turns {
	return &turns{server: server, taken: make(chan struct{}, 1)}
}

var errNoTick = errors.New("waiting for the server to tick")

// take has read run on the goroutine that ticks. After an error it may still be running.
func (t *turns) take(ctx context.Context, read func()) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case t.taken <- struct{}{}:
	case <-ctx.Done():
		return errNoTick
	}
	done := make(chan struct{})
	t.server.Do(func() {
		started := time.Now()
		if ctx.Err() == nil {
			read()
			close(done)
		}
		work := time.Since(started)
		t.spent += work
		time.AfterFunc(min(work*restPerWork, maxRest), func() { <-t.taken })
	})
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return errNoTick
	}
}
