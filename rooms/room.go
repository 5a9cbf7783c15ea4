package rooms

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/transport"
)

// Room is a server that a hub ticks.
type Room struct {
	hub    *Hub
	name   string
	server *sightline.Server
	engine *engine.Engine
	done   chan struct{}

	// closing has the reason, once the room is to end. It is set under the hub's lock.
	closing atomic.Pointer[string]
	// incoming counts the moves into the room that are under way. It does not end before them.
	incoming sync.WaitGroup
}

// Name is what Open was given.
func (r *Room) Name() string { return r.name }

// Server may be used only in its own systems and callbacks, or in [sightline.Server.Do].
func (r *Room) Server() *sightline.Server { return r.server }

// Done is closed once the room has ended, and the hub's OnEnd has returned.
func (r *Room) Done() <-chan struct{} { return r.done }

// Close has the room shut down in place of its next tick, as [sightline.Server.Shutdown] does: its players are told the
// reason, and disconnected. To keep them, Move them first. Any goroutine may call it, and it does not wait.
func (r *Room) Close(reason string) {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	if r.closing.CompareAndSwap(nil, &reason) {
		delete(r.hub.byName, r.name)
	}
}

// ErrClosed is for a move to a room that has been closed.
var ErrClosed = errors.New("the room is closed")

// Move takes a player to another room, on the same connection and with no new login. Call it in this room's systems or
// callbacks. OnLeave is called here before it returns. In the other room's next tick, OnJoin is called for a new player
// with the same identity, whose JoinData is data. That happens even if the client is disconnected, or never comes.
//
// The client first gets the reliable events that were on their way. After an error the player is still here.
func (r *Room) Move(player sightline.PlayerID, to *Room, data []byte) error {
	switch {
	case to == nil:
		return fmt.Errorf("rooms: moving player %d: %w", player, ErrClosed)
	case to.hub != r.hub || to == r:
		return fmt.Errorf("rooms: player %d can move only to another room of the same hub", player)
	}
	err := to.expect()
	if err == nil {
		defer to.incoming.Done()
		err = r.handOver(player, to, data)
	}
	if err != nil {
		return fmt.Errorf("rooms: moving player %d to %q: %w", player, to.name, err)
	}
	return nil
}

func (r *Room) expect() error {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	if r.closing.Load() != nil || r.engine.Host.Lobby.Closed() != nil { // the game may call Shutdown itself
		return ErrClosed
	}
	r.incoming.Add(1)
	return nil
}

func (r *Room) handOver(player sightline.PlayerID, to *Room, data []byte) error {
	transfer, err := r.engine.Host.Room.BeginTransfer(player, data)
	if err != nil {
		return err
	}
	move := r.hub.directory.beginMove(transfer.Login.Identity, transfer.Tokens, to)
	r.engine.Host.Room.Depart(transfer)
	if !to.engine.Host.Room.Expect(transfer, move.arrived) {
		move.failed()
		r.hub.logger.Error("sightline room shut down during a move, whose data is lost", "room", to.name, "identity", transfer.Login.Identity)
	}
	move.posted()
	return nil
}

// tick reports whether the room goes on.
func (r *Room) tick() bool {
	var err error
	if r.closing.Load() == nil {
		err = catch(r.server.Tick)
	}
	if err != nil {
		r.Close("the room has failed")
	} else if why := r.engine.Host.Lobby.Closed(); why != nil { // the game has called Shutdown itself
		r.Close(why.Reason)
	} else if r.closing.Load() == nil {
		return true
	}
	go r.end(err)
	return false
}

// end waits for clients, so it takes none of the pool's threads.
func (r *Room) end(err error) {
	defer r.hub.open.Done()
	defer close(r.done)
	r.incoming.Wait()
	err = errors.Join(err, catch(func() error {
		r.server.Shutdown(*r.closing.Load())
		return nil
	}))
	if err != nil {
		r.hub.logger.Error("sightline room failed", "room", r.name, "error", err)
	}
	r.hub.mu.Lock()
	callbacks := r.hub.onEnd
	r.hub.mu.Unlock()
	for _, callback := range callbacks {
		if thrown := catch(func() error { callback(r, err); return nil }); thrown != nil {
			r.hub.logger.Error("sightline OnEnd failed", "room", r.name, "error", thrown)
		}
	}
}

// catch turns a panic into an error, so that it ends one room and not the process.
func catch(f func() error) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = &sightline.PanicError{Value: thrown, Stack: debug.Stack()}
		}
	}()
	return f()
}

func notOpen() *transport.Closed {
	return &transport.Closed{Code: transport.Refused, Reason: "the room is not open"}
}
