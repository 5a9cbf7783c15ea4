package store

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// client makes calls to JetStream, and repeats those that fail.
type client struct {
	*Config
	tasks *Tasks
	js    jetstream.JetStream
}

const retryWait = 50 * time.Millisecond

// errAgain is an attempt's way to ask for another at once.
var errAgain = errors.New("another node wrote first")

// persist repeats attempt until it succeeds or ctx ends. It reports only the first failure.
func (c *client) persist(ctx context.Context, attempt func(ctx context.Context) error) error {
	var refused refusal
	for reported := false; ; {
		bounded, cancel := context.WithTimeout(ctx, c.patience())
		err := attempt(bounded)
		cancel()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil || c.tasks.Err() != nil:
			return errors.Join(ctx.Err(), c.tasks.Err(), err)
		case errors.Is(err, errAgain):
			continue
		case !reported:
			reported = true
			c.tasks.fault(err)
		}
		refused.judge(ctx, c, err)
		select {
		case <-time.After(retryWait):
		case <-ctx.Done():
		}
	}
}

func isConflict(err error) bool {
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	return refused && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence ||
		refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

func (c *client) streamName(suffix string) string {
	if suffix == journalsSuffix {
		return c.Name + suffix
	}
	return "KV_" + c.Name + suffix
}
