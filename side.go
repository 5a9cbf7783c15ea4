package sightline

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/save"
	"github.com/sightline/sightline/internal/schema"
)

// side is what a Sim's calls do on a server or on a client.
//
// Plain spawns and the test for an absent entity do not go through it: an interface would make the lists of components
// escape to the heap, and add a call to every Get.
type side interface {
	engine.Borders
	Call(verb engine.Verb, player PlayerID, e Entity) bool
	Acquire(player PlayerID, e Entity) Reveal
	Release(reveal Reveal)
	Attach(e, parent Entity) error
	Players() []PlayerID
	Identity(player PlayerID) string
	FindPlayer(identity string) PlayerID
	SetTeam(player PlayerID, team TeamID) bool

	now() uint64
	tickRate() int
	resimulating() bool
	team(player PlayerID) TeamID
	pawn(player PlayerID) Entity
	hasPlayer(player PlayerID) bool
	adopt(e Entity)
	despawn(e Entity)
	markChanged(typ reflect.Type, e Entity)
	markAudienceDirty(e Entity)
	spawnPredicted(key ecs.SpawnKey, prefab PrefabID, init func(Entity), components []ID) (Entity, error)
	rejectSpawn(key ecs.SpawnKey) error
	readPast(player PlayerID, e Entity, tick float64, column *schema.Column, value codec.Pointer) (seen bool, parent Entity)
	// These are given a pointer to the value.
	emit(kind *schema.Message, event reflect.Value, to Recipients) error
	tell(to Entity, value reflect.Value) error
}

// serverSide makes a call in the server's engine, or has its driver pass the call to where the entity is simulated.
type serverSide struct {
	engine.Entities
	playerCalls
	e     *engine.Engine
	saves *save.Keeper // nil unless the world is Persistent
}

// playerCalls has another name than its method Players, which it would hide.
type playerCalls = engine.Players

func (s *serverSide) now() uint64                            { return s.e.Tick }
func (s *serverSide) tickRate() int                          { return s.e.Host.TickRate }
func (s *serverSide) resimulating() bool                     { return false }
func (s *serverSide) team(player PlayerID) TeamID            { return s.e.Snap.Roster.WantedTeam(player) }
func (s *serverSide) hasPlayer(player PlayerID) bool         { return s.e.Snap.Roster.Known(player) }
func (s *serverSide) adopt(e Entity)                         { s.e.Scene.Spawner.Adopt(e) }
func (s *serverSide) despawn(e Entity)                       { s.callAnywhere(engine.Despawn, e) }
func (s *serverSide) markChanged(typ reflect.Type, e Entity) { s.e.Capture.Mark(typ, e) }
func (s *serverSide) markAudienceDirty(e Entity)             { s.callAnywhere(engine.MarkDirty, e) }
func (s *serverSide) rejectSpawn(key ecs.SpawnKey) error     { return s.e.Keys.Reject(key) }

// elsewhere reports an entity that another worker may simulate: a ghost, or one that is too far away to be one.
func (s *serverSide) elsewhere(e Entity) bool { return s.IsDistant(e) || s.IsGhost(e) }

// callAnywhere is for a call that also works on entities that are not replicated.
func (s *serverSide) callAnywhere(verb engine.Verb, e Entity) {
	if s.elsewhere(e) {
		s.Call(verb, 0, e)
	} else {
		s.e.Call(verb, 0, e)
	}
}

func (s *serverSide) Acquire(player PlayerID, e Entity) Reveal {
	if ecs.IsPlaceholder(e) {
		s.e.Misuse(fmt.Errorf("AcquireVisibility: %w", ecs.ErrPlaceholder))
	}
	return s.Entities.Acquire(player, e)
}

func (s *serverSide) pawn(player PlayerID) Entity {
	if !s.hasPlayer(player) {
		return Entity{}
	}
	return s.e.Audiences.Pawns.Entity(s.e.Scene, player)
}

func (s *serverSide) spawnPredicted(key ecs.SpawnKey, prefab PrefabID, init func(Entity), components []ID) (Entity, error) {
	if key.Player == 0 {
		return s.e.Keys.SpawnUnkeyed(prefab, init, components)
	}
	return s.e.Keys.Spawn(key, prefab, init, components)
}

func (s *serverSide) readPast(player PlayerID, e Entity, tick float64, column *schema.Column, value codec.Pointer) (seen bool, parent Entity) {
	if s.e.Rewinder == nil {
		s.e.Misuse(errors.New("the server cannot tell what a player saw: give it the option LagCompensation"))
	} else if view, held := s.LookBack(player, e, tick); held {
		seen, parent = s.e.Rewinder.Read(view, column, value), s.e.Rewinder.Parent(view)
	}
	return seen, parent
}

func (s *serverSide) emit(kind *schema.Message, event reflect.Value, to Recipients) error {
	return s.e.Events.Emit(kind, event.UnsafePointer(), to)
}

func (s *serverSide) tell(to Entity, value reflect.Value) error {
	scene, typ := s.e.Scene, value.Type().Elem()
	switch unmade := scene.Placeholders.In(typ, value.UnsafePointer()); {
	case len(s.e.Tells[typ]) == 0:
		return fmt.Errorf("nothing handles a %v: call OnTell first", typ)
	case ecs.IsPlaceholder(to):
		return scene.Placeholders.Await(to, func(to Entity) { _ = s.tell(to, value) }) // a new entity is on this server
	case ecs.IsPlaceholder(unmade):
		return scene.Placeholders.Await(unmade, func(Entity) { s.e.Misuse(s.tell(to, value)) })
	}
	return s.Tell(to, value)
}

// clientSide predicts what it can. What only a server decides, it leaves alone.
type clientSide struct {
	engine.NoBorders
	c *Client
}

func (clientSide) Players() []PlayerID                                   { return nil }
func (clientSide) SetTeam(PlayerID, TeamID) bool                         { return false }
func (clientSide) Acquire(PlayerID, Entity) Reveal                       { return Reveal{} }
func (clientSide) Release(Reveal)                                        {}
func (clientSide) Identity(PlayerID) string                              { return "" }
func (clientSide) FindPlayer(string) PlayerID                            { return 0 }
func (clientSide) hasPlayer(PlayerID) bool                               { return false }
func (clientSide) adopt(Entity)                                          {}
func (clientSide) Attach(_, _ Entity) error                              { return nil }
func (clientSide) markChanged(reflect.Type, Entity)                      {}
func (clientSide) markAudienceDirty(Entity)                              {}
func (clientSide) rejectSpawn(ecs.SpawnKey) error                        { return nil }
func (clientSide) emit(*schema.Message, reflect.Value, Recipients) error { return nil }
func (clientSide) tell(Entity, reflect.Value) error                      { return nil }

func (s clientSide) now() uint64        { return s.c.guest.Predictor.Tick }
func (s clientSide) tickRate() int      { return cmp.Or(s.c.guest.Welcome.TickRate, DefaultTickRate) }
func (s clientSide) resimulating() bool { return s.c.guest.Predictor.Resimulating }

func (s clientSide) Call(verb engine.Verb, _ PlayerID, e Entity) bool {
	if verb == engine.Teleport {
		s.c.guest.Predictor.Teleport(e)
	}
	return false
}

func (s clientSide) spawnPredicted(key ecs.SpawnKey, prefab PrefabID, init func(Entity), components []ID) (Entity, error) {
	if own := s.c.Player(); own != 0 && own != key.Player {
		return Entity{}, nil
	}
	return s.c.guest.Pending.Predict(key.Key, prefab, init, components, s.resimulating())
}

func (s clientSide) readPast(_ PlayerID, e Entity, tick float64, column *schema.Column, value codec.Pointer) (seen bool, parent Entity) {
	view, drawer := s.c.guest.Predictor.ViewAt(tick), s.c.guest.Drawer
	return drawer.Seen(column, e, view, value), drawer.SeenParent(e, view)
}

func (s clientSide) team(player PlayerID) TeamID {
	if player != s.c.Player() {
		return 0
	}
	return s.c.guest.Inbox.Standing.Team
}

func (s clientSide) pawn(player PlayerID) Entity {
	if player != s.c.Player() {
		return Entity{}
	}
	return s.c.guest.Inbox.Standing.Pawn(s.c.guest.Mirror)
}

func (s clientSide) despawn(e Entity) {
	if scene := s.c.scene; !scene.IsReplicated(e) {
		scene.Spawner.Despawn(e)
	} else if scene.Hierarchy.Root(e) != e || s.c.guest.Pending.Discard(e) != nil {
		s.c.guest.Predictor.Despawn(e)
	}
}
