package rooms

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"sync/atomic"
	"time"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/faultlog"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/transport"
)

// doorRate is how many times a second Run takes the handshakes a step further.
const doorRate = 60

// door does the handshakes of all rooms, as far as it takes to know a client's room.
type door struct {
	hub   *Hub
	lobby *lobby.Lobby
	tick  uint64

	// stats are as of the last step. Any goroutine may read them.
	stats atomic.Pointer[Stats]
}

func newDoor(hub *Hub, config Config) *door {
	d := &door{hub: hub}
	timeout := cmp.Or(config.HandshakeTimeout, 10*time.Second)
	d.lobby = lobby.New(lobby.Config{
		TickRate: doorRate, HandshakeTime: uint64(math.Ceil(timeout.Seconds() * doorRate)), MaxPending: cmp.Or(config.MaxPending, 1024),
		Hook: config.Admit, Report: (&faultlog.Log{Logger: hub.logger}).Report,
	}, d.route)
	d.publishStats()
	return d
}

func (d *door) run(ctx context.Context) {
	_ = ecs.RunAtRate(ctx, doorRate, func() error { // it fails only if this does
		d.step()
		return nil
	})
}

func (d *door) step() {
	d.tick++
	d.lobby.Step(d.tick)
	d.publishStats()
}

func (d *door) publishStats() {
	d.stats.Store(&Stats{d.lobby.Strangers(), maps.Clone(d.lobby.Closer.Counts)})
}

// route leaves a client whose room is closing to wait until its player has left that room.
func (d *door) route(c *lobby.Candidate) *transport.Closed {
	if c.Login != nil {
		return d.routeLogin(c)
	}
	switch room, wait := d.hub.directory.resume(c.Hello.Token); {
	case wait:
	case room == nil:
		return d.lobby.FallBack(c)
	default:
		_ = d.lobby.Pass(c, room.engine.Host.Lobby, nil)
	}
	return nil
}

func (d *door) routeLogin(c *lobby.Candidate) *transport.Closed {
	room, unlist := d.hub.Room(c.Login.Room), func() {}
	if identity := c.Login.Identity; c.Login.TakesOver() {
		var wait bool
		room, wait = d.hub.directory.reserve(identity, room)
		if wait {
			return nil
		}
		unlist = func() { listing{d.hub.directory, room}.RemoveIdentity(identity) }
	}
	switch {
	case room == nil && d.lobby.Outdated(c):
		c.AskAgain()
	case room == nil:
		d.lobby.Report(fmt.Errorf("the hook named the room %.100q, which is not open", c.Login.Room))
		return notOpen()
	case d.lobby.Pass(c, room.engine.Host.Lobby, unlist) != nil:
		unlist()
	}
	return nil
}
