package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Most of NATS's failures pass, and are waited out. Those here do not, so they end the node.

// ErrLost is the failure of a node whose NATS no longer has what it had stored.
var ErrLost = errors.New("NATS has lost data that it had stored")

// The server's codes of error that the client library has no names for.
const (
	accountFull      = 10002
	tooFewServers    = 10005
	noLeader         = 10008
	serverFull       = 10023
	tooManyConsumers = 10026
	storeFailed      = 10077
)

// codeOf knows both of the library's types, since its watchers still use the older one.
func codeOf(err error) int {
	if refusal, refused := errors.AsType[*jetstream.APIError](err); refused {
		return int(refusal.ErrorCode)
	}
	if refusal, refused := errors.AsType[*nats.APIError](err); refused {
		return int(refusal.ErrorCode)
	}
	return 0
}

func isFull(err error) bool {
	code := codeOf(err)
	return code == accountFull || code == serverFull || code == storeFailed && strings.Contains(err.Error(), "maximum")
}

// grace is how long a refusal must last to end the node.
func (c *client) grace() time.Duration { return min(c.Lease, 10*time.Second) }

// A refusal follows the failures of one call that is being repeated.
type refusal struct{ since time.Time }

// judge ends the node once NATS has been full, or without one of the streams, for the whole grace.
func (r *refusal) judge(ctx context.Context, c *client, err error) {
	var cause error
	if isFull(err) {
		cause = fmt.Errorf("NATS is full, so nothing can be stored: raise the limit of its account, or of the stream: %w", err)
	} else if errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, jetstream.ErrStreamNotFound) {
		cause = c.findMissingStream(ctx)
	}
	switch {
	case cause == nil:
		r.since = time.Time{}
	case r.since.IsZero():
		r.since = time.Now()
	case time.Since(r.since) > c.grace():
		c.tasks.Fail(cause)
	}
}

func (c *client) findMissingStream(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, c.patience())
	defer cancel()
	for _, suffix := range [...]string{journalsSuffix, stateSuffix, leasesSuffix} {
		if _, err := c.js.Stream(ctx, c.streamName(suffix)); errors.Is(err, jetstream.ErrStreamNotFound) {
			return errMissing(c.streamName(suffix))
		}
	}
	return nil
}

func errMissing(stream string) error {
	return fmt.Errorf("%w: the stream %s is gone. Restore it, or start a new world under a new Name", ErrLost, stream)
}
