package host

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/transport"
)

type verdict struct {
	identity string
	err      error
}

// authenticate runs the game's hook on a goroutine of its own, since it may wait on a network.
func (h *Host) authenticate(c *candidate) *transport.Closed {
	switch {
	case h.Authenticate == nil:
		return refusal(transport.Refused, "the server has no Authenticate option, so it admits nobody")
	case h.sessions >= h.MaxConnections:
		return h.full()
	case h.authenticating.Load() < int64(h.MaxPending):
	case h.tick-c.since < uint64(h.TickRate): // the call for someone who was crowded out may be about to return
		return nil
	default:
		return refusal(transport.Overloaded, "%d clients are being authenticated, which is the limit", h.MaxPending)
	}
	h.authenticating.Add(1)
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel, c.verdict = cancel, make(chan verdict, 1)
	go func() {
		v := h.ask(ctx, c.hello.Credential)
		h.authenticating.Add(-1)
		c.verdict <- v
	}()
	return nil
}

// ask survives a panic, since a stranger chooses the hook's input and the game cannot guard this goroutine.
func (h *Host) ask(ctx context.Context, credential []byte) (v verdict) {
	defer func() {
		if thrown := recover(); thrown != nil {
			v.err = fmt.Errorf("the hook panicked: %w", &ecs.PanicError{Value: thrown, Stack: debug.Stack()})
		}
	}()
	v.identity, v.err = h.Authenticate(ctx, credential)
	return v
}

func (h *Host) awaitVerdict(c *candidate) *transport.Closed {
	select {
	case v := <-c.verdict:
		if v.err == nil {
			return h.seat(c, nil, v.identity)
		}
		// The game's own words are for its log, not for a stranger.
		h.Snap.Report(fmt.Errorf("authenticating a client: %w", v.err))
		h.release(c, refusal(transport.Refused, "the credential was not accepted"))
	default:
	}
	return nil
}
