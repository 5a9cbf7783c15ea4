package cluster

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bridge"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/visibility"
)

var errOnGateway = errors.New("cluster: a gateway's world is read-only: make the call on a worker")

func (g *gateway) refuse() bool {
	g.inner.Misuse(errOnGateway)
	return false
}

func (g *gateway) Call(bridge.Verb, ecs.PlayerID, ecs.Entity) bool { return g.refuse() }

func (g *gateway) Release(visibility.Handle) { g.refuse() }

func (g *gateway) Tell(ecs.Entity, reflect.Type, unsafe.Pointer) error { return errOnGateway }

func (g *gateway) Acquire(ecs.PlayerID, ecs.Entity) (inert visibility.Handle) {
	g.refuse()
	return inert
}

func (g *gateway) SeenAt(id ecs.PlayerID, e ecs.Entity, tick float64) (spatial.Point, bool) {
	return g.inner.Rewinder.Place(g.inner.Receiver(id), e, tick)
}
