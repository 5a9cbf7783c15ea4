package rooms

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"sync"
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
	// lingering are the connections that shut has closed.
	lingering []<-chan struct{}

	mu         sync.Mutex
	closed     map[transport.Code]uint64
	handshakes int
}

func newDoor(hub *Hub, config Config) *door {
	d := &door{hub: hub, closed: map[transport.Code]uint64{}}
	timeout := cmp.Or(config.HandshakeTimeout, 10*time.Second)
	d.lobby = lobby.New(lobby.Config{
		TickRate: doorRate, HandshakeTime: uint64(math.Ceil(timeout.Seconds() * doorRate)), MaxPending: cmp.Or(config.MaxPending, 1024),
		Hook: config.Admit, Report: (&faultlog.Log{Logger: hub.logger}).Report, Close: d.turnAway,
	}, d.route)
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
	d.mu.Lock()
	defer d.mu.Unlock()
	d.handshakes = d.lobby.Strangers()
	if d.lobby.CrowdedOut > 0 {
		d.closed[transport.Overloaded] += d.lobby.CrowdedOut
		d.lobby.CrowdedOut = 0
	}
}

func (d *door) turnAway(conn transport.Conn, why transport.Closed) {
	conn.Close(why)
	if d.lobby.Closed() != nil {
		d.lingering = append(d.lingering, transport.Linger(conn))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed[why.Code]++
}

func (d *door) shut(reason string) (lingering []<-chan struct{}) {
	d.lobby.Shut(transport.Closed{Code: transport.ShuttingDown, Reason: reason})
	return d.lingering
}

func (d *door) stats() Stats {
	d.mu.Lock()
	defer d.mu.Unlock()
	return Stats{d.handshakes, maps.Clone(d.closed)}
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
