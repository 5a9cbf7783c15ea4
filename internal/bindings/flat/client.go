package flat

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/client/guest"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// client is one that a library has opened.
type client struct {
	*sightline.Client
	guest    *guest.Guest
	types    []boundType
	link     *link    // nil if it dials
	playback Playback // nil unless it plays a recording

	// inUse is held during a call, but not during its callbacks, which may call in again.
	inUse     sync.Mutex
	callback  Callback
	depth     int // of callbacks
	listening map[subscription]bool
	asked     question
}

// boundType is a registered type in one client's world.
type boundType struct {
	description.Type
	name   string
	column *schema.Column // of a component or a stored value
	id     sightline.ID   // of a component
	// drawn is room for one component.
	drawn codec.Pointer
}

func (c *client) do(r Request, reply []byte) ([]byte, error) {
	switch r.Op {
	case OpClose:
		c.Close()
		return reply, nil
	case OpUpdate, OpAdvance:
		return reply, c.advance(r)
	case OpStatus:
		return c.appendStatus(reply), nil
	case OpListen:
		return reply, c.listen(r)
	case OpEntities:
		return c.appendEntities(reply, r.Type)
	case OpAlive:
		return appendFlag(reply, c.Alive(entityOf(r.Entity))), nil
	case OpColumn, OpColumnDrawn:
		return c.appendColumn(reply, r)
	case OpDrawnTick:
		return binary.LittleEndian.AppendUint64(reply, math.Float64bits(c.DrawnTick())), nil
	case OpSeek, OpSetSpeed, OpSetView, OpReplayStatus:
		return c.doToReplay(r, reply)
	case OpSend:
		return reply, c.send(r)
	case OpAnswer:
		return reply, c.answer(r.Data)
	case OpSpawnPredicted:
		return c.spawnPredicted(reply, r.Data)
	case OpFacts, OpGet, OpGetDrawn, OpSet, OpDiscard, OpPredict, OpOutline, OpDrawInWorld, OpDrawnParent, OpIsDrawn:
		return c.doToEntity(r, reply)
	}
	return nil, wrongArgument("there is no operation %d", r.Op)
}

func (c *client) advance(r Request) error {
	if c.depth > 0 {
		return errors.New("no callback may update or advance its client")
	}
	if r.Op == OpUpdate {
		return c.stepper().Update()
	}
	seconds, err := codec.Unmarshal[float64](r.Data, nil)
	if err != nil || math.IsNaN(seconds) {
		return wrongArgument("the time that has passed must be a number of seconds")
	}
	return c.stepper().Advance(duration(seconds))
}

func (c *client) appendStatus(reply []byte) []byte {
	player, stats := c.Player(), c.Stats()
	return codec.Marshal(reply, &status{
		Player: uint32(player), Team: uint32(c.Team(player)), TickRate: uint32(c.TickRate()), Connected: c.Connected(),
		Pawn: numberOf(c.Pawn(player)), Now: c.Now(), Token: c.Token(), Room: c.Room(),
		ServerTick: stats.ServerTick, Frames: stats.Frames, BytesReceived: stats.BytesReceived, BytesSent: stats.BytesSent,
		Confirmed: stats.Confirmed, Dropped: stats.Dropped, Rollbacks: stats.Rollbacks,
		RoundTrip: stats.RoundTrip.Seconds(), DrawDelay: stats.DrawDelay.Seconds(), Loss: stats.Loss,
	}, nil)
}

func (c *client) send(r Request) error {
	t, err := c.typeFor(r.Type, description.Command)
	if err != nil {
		return err
	}
	command, err := t.decode(r.Data)
	if err != nil {
		return err
	}
	return c.guest.Send(c.guest.Schema.Commands.Find(t.Codec.Type()), command)
}

func (c *client) spawnPredicted(reply, data []byte) ([]byte, error) {
	spawn, err := codec.Unmarshal[struct {
		Key    sightline.Key
		Prefab sightline.PrefabID
	}](data, nil)
	if err != nil {
		return nil, wrongArgument("the key and the prefab: %v", err)
	}
	if c.World.IsLocked() {
		return nil, errInQuery
	}
	e, err := c.SpawnPredicted(c.Player(), spawn.Key, spawn.Prefab, func(e sightline.Entity) { c.signal(SignalInit, NoType, e, nil) })
	return binary.LittleEndian.AppendUint64(reply, numberOf(e)), err
}

var errInQuery = errors.New("the world cannot be changed here, since a query of the game's Go code is open")

// typeFor returns a type that has one of the roles.
func (c *client) typeFor(index uint32, roles ...description.Role) (*boundType, error) {
	if uint64(index) >= uint64(len(c.types)) {
		return nil, wrongArgument("there is no type %d", index)
	}
	t := &c.types[index]
	if !slices.ContainsFunc(roles, t.Is) {
		return nil, wrongArgument("%s is not a registered %s", t.name, roles[0])
	}
	return t, nil
}

// decode returns a new value.
func (t *boundType) decode(data []byte) (codec.Pointer, error) {
	value := reflect.New(t.Codec.Type()).UnsafePointer()
	if err := t.Codec.Read(value, data, entityNumbers{}); err != nil {
		return nil, wrongArgument("the %s: %v", t.name, err)
	}
	return value, nil
}

// copy leaves to as from is, fields that are not sent included.
func (t *boundType) copy(to, from codec.Pointer) {
	reflect.NewAt(t.Codec.Type(), to).Elem().Set(reflect.NewAt(t.Codec.Type(), from).Elem())
}

func appendFlag(to []byte, flag bool) []byte {
	if flag {
		return append(to, 1)
	}
	return append(to, 0)
}
