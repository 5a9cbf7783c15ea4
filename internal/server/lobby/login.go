package lobby

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// The limits of a Login, in bytes.
const (
	MaxIdentity = 1 << 10
	MaxData     = 512 << 10
)

// Login is what the game's hook says of a client that it admits.
type Login struct {
	// Identity names the account, in up to 1 KiB. If it has a player in the game, the client takes that player over.
	// Without one, each client is a new player.
	Identity string
	// Data is for OnJoin, which reads it with JoinData: a saved character, say. It has up to 512 KiB, and is dropped if
	// the client takes over a player.
	Data []byte
	// Room is where a new player goes, if the hook is that of package rooms.
	Room string
	// Separate makes the client a new player even if its identity has one.
	Separate bool
}

// TakesOver reports whether the login is for the player that its identity has, if there is one.
func (l *Login) TakesOver() bool { return l.Identity != "" && !l.Separate }

// Check fails for a login that is past a limit.
func (l *Login) Check() error {
	if len(l.Identity) > MaxIdentity || len(l.Data) > MaxData {
		return fmt.Errorf("the identity has %d bytes and the data %d, but the limits are %d and %d",
			len(l.Identity), len(l.Data), MaxIdentity, MaxData)
	}
	return nil
}

// Hook is the game's.
type Hook func(ctx context.Context, credential []byte) (Login, error)

// Refusal is an error of the hook whose text is meant for the player.
type Refusal string

func (r Refusal) Error() string { return string(r) }

type verdict struct {
	login Login
	err   error
}

// authenticate runs the game's hook on a goroutine of its own, since it may wait on a network.
func (l *Lobby) authenticate(c *Candidate) *transport.Closed {
	switch {
	case l.Hook == nil:
		return session.Refusal(transport.Refused, "the server has no Admit or Authenticate option, so it admits nobody")
	case l.authenticating.Load() < int64(l.MaxPending):
	case l.tick-c.since < uint64(l.TickRate): // the call for someone who was crowded out may be about to return
		return nil
	default:
		return session.Refusal(transport.Overloaded, "%d clients are being authenticated, which is the limit", l.MaxPending)
	}
	l.authenticating.Add(1)
	ctx, cancel := context.WithCancel(context.Background())
	credential, answer := c.Hello.Credential, make(chan verdict, 1)
	c.cancel, c.verdict, c.askedAt = cancel, answer, l.departures.count()
	go func() {
		defer cancel()
		v := l.ask(ctx, credential)
		l.authenticating.Add(-1)
		answer <- v
	}()
	return nil
}

// ask survives a panic, since a stranger chooses the hook's input and the game cannot guard this goroutine.
func (l *Lobby) ask(ctx context.Context, credential []byte) (v verdict) {
	defer func() {
		if thrown := recover(); thrown != nil {
			v.err = fmt.Errorf("the hook panicked: %w", &ecs.PanicError{Value: thrown, Stack: debug.Stack()})
		}
	}()
	v.login, v.err = l.Hook(ctx, credential)
	if v.err == nil {
		v.err = v.login.Check()
	}
	return v
}

func (l *Lobby) awaitVerdict(c *Candidate) *transport.Closed {
	select {
	case v := <-c.verdict:
		if v.err == nil {
			c.Login = &v.login
			return l.door(c)
		}
		l.release(c, l.refuse(c, v.err))
	default:
	}
	return nil
}

// refuse keeps the game's own words for its log, unless it meant them for the player.
func (l *Lobby) refuse(c *Candidate, cause error) *transport.Closed {
	if reason, meant := errors.AsType[Refusal](cause); meant {
		return &transport.Closed{Code: transport.Refused, Reason: string(reason)}
	}
	l.Report(fmt.Errorf("authenticating a client: %w", cause))
	if c.hadToken {
		return session.Refusal(transport.Refused, "%s; and the credential was not accepted", sessionOver)
	}
	return session.Refusal(transport.Refused, "the credential was not accepted")
}

// NoteLeave follows the game's OnLeave, in which it may have saved what the hook loads.
func (l *Lobby) NoteLeave(identity string) {
	if identity != "" {
		l.departures.note(identity)
	}
}

// Outdated reports a login whose identity has left the game since the hook was called, so that its Data may be older than
// what OnLeave saved. The door must then call AskAgain.
func (l *Lobby) Outdated(c *Candidate) bool {
	return c.Login.TakesOver() && l.departures.since(c.askedAt, c.Login.Identity)
}

// AskAgain drops the hook's answer.
func (c *Candidate) AskAgain() { c.Login, c.verdict, c.Await = nil, nil, nil }
