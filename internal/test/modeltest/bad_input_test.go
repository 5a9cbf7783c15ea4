package modeltest

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// stage has a bystander, who must play on whatever else goes wrong.
type stage struct {
	*sightlinetest.Game
	t         *testing.T
	schema    *sightline.Schema
	bystander *sightlinetest.Client
	clock     entity
}

func newStage(t *testing.T) *stage {
	s := &stage{t: t, schema: sightline.NewSchema(sightline.Precision(0.5))}
	sightline.Replicate[Label](s.schema)
	sightline.Replicate[Health](s.schema)
	s.Game = sightlinetest.New(t, s.schema, sightline.DefaultScope(sightline.ScopeEveryone))
	s.bystander = s.Join(transport.Faults{})
	s.clock = s.spawn(1)
	sightline.Set(s, s.clock, sightline.Owner{Player: s.bystander.ID})
	sightline.Set(s, s.clock, sightline.Sight{Radius: 10})
	s.Step(1)
	return s
}

func (s *stage) spawn(l label) entity {
	return s.Spawn(func(e entity) {
		sightline.Set(s, e, Label{l})
		sightline.Set(s, e, sightline.Position{})
	})
}

// held returns the bystander's entity, or the zero entity.
func (s *stage) held(l label) entity {
	for e, held := range sightline.All[Label](s.bystander) {
		if held.N == l {
			return e
		}
	}
	return entity{}
}

// playOn runs a tick in which the bystander must get a change, and returns the faults so far.
func (s *stage) playOn() error {
	now := Health{int32(s.Now())}
	sightline.Set(s, s.clock, now)
	s.Step(1)
	require.Equal(s.t, &now, sightline.Get[Health](s.bystander, s.held(1)))
	return errors.Join(s.TakeFaults()...)
}

// tampered alters the packets that one end sends, once alter is set.
type tampered struct {
	transport.Conn
	alter func([]byte) []byte
}

func (c *tampered) Send(packet []byte) error {
	if c.alter != nil {
		packet = c.alter(slices.Clone(packet))
	}
	return c.Conn.Send(packet)
}

func (s *stage) connect(schema *sightline.Schema) (c *sightline.Client, fromServer, fromClient *tampered) {
	serverEnd, clientEnd := transport.Pipe()
	fromServer, fromClient = &tampered{Conn: serverEnd}, &tampered{Conn: clientEnd}
	require.NoError(s.t, s.Connect(s.AddPlayer(), fromServer))
	c, err := sightline.NewClient(sightline.NewWorld(), schema, fromClient)
	require.NoError(s.t, err)
	return c, fromServer, fromClient
}

func requireClosed(t *testing.T, err error, code transport.Code, reason string) {
	t.Helper()
	var why *transport.Closed
	require.ErrorAs(t, err, &why)
	require.Equal(t, code, why.Code, why)
	require.Contains(t, why.Reason, reason)
}

var spoilers = map[string]func([]byte) []byte{
	"cut short":                           func(packet []byte) []byte { return packet[:len(packet)-2] },
	"no packet starts with the byte 0xee": func([]byte) []byte { return []byte("\xeegarbage, and more of it") },
	"bytes follow the end":                func(packet []byte) []byte { return append(packet, 1, 2, 3) },
}

func TestABadReplyEndsOnlyItsOwnConnection(t *testing.T) {
	check := func(reason string, alter func([]byte) []byte) {
		s := newStage(t)
		c, _, fromClient := s.connect(s.schema)
		require.NoError(t, s.playOn())
		fromClient.alter = alter
		require.NoError(t, c.Update())
		fault := s.playOn()
		require.ErrorContains(t, fault, "player 2")
		requireClosed(t, fault, transport.BadPacket, reason)
		requireClosed(t, c.Update(), transport.BadPacket, reason)
		require.NoError(t, s.playOn())
	}
	for reason, spoil := range spoilers {
		check(reason, spoil)
	}
	for _, tick := range []uint64{1, 1000} { // before it joined, and yet to come
		check("for which it was sent no frame", func(packet []byte) []byte {
			header, payload, err := wire.ParsePacket(packet, 0)
			require.NoError(t, err)
			header.Tick = tick
			return header.AppendPacket(nil, payload)
		})
	}
}

func TestABadFrameLeavesTheClientsWorldAsItWas(t *testing.T) {
	for reason, spoil := range spoilers {
		s := newStage(t)
		c, fromServer, _ := s.connect(s.schema)
		require.NoError(t, errors.Join(s.playOn(), c.Update()))
		fromServer.alter = spoil
		s.spawn(2)
		require.NoError(t, s.playOn())
		requireClosed(t, c.Update(), transport.BadPacket, reason)
		var healths []Health
		for e := range sightline.All[Label](c) {
			healths = append(healths, *sightline.Get[Health](c, e))
		}
		require.Equal(t, []Health{{1}}, healths)
		requireClosed(t, s.playOn(), transport.BadPacket, reason)
	}
}

func TestAnotherSchemaIsRefusedByTheComponentsName(t *testing.T) {
	type Health struct{ N float64 }
	s, other := newStage(t), sightline.NewSchema(sightline.Precision(0.5))
	sightline.Replicate[Label](other)
	sightline.Replicate[Health](other)
	c, _, _ := s.connect(other)
	requireClosed(t, s.playOn(), transport.SchemaMismatch, "component Health")
	requireClosed(t, c.Update(), transport.SchemaMismatch, "component Health")
	require.NoError(t, s.playOn())
}

func TestAComponentWithAPointerIsNamedByItsField(t *testing.T) {
	type Sprite struct{ Image *[64]byte }
	s := newStage(t)
	e := s.spawn(2)
	sightline.Set(s, e, Sprite{})
	require.ErrorContains(t, s.Tick(), "field Sprite.Image")
	require.NoError(t, s.playOn(), "Set must not have added it")

	s.World.Add(e, sightline.ComponentID[Sprite](s))
	s.spawn(3)
	err := s.Tick()
	require.ErrorContains(t, err, "field Sprite.Image")
	require.ErrorContains(t, err, "typed store")
	require.NoError(t, s.bystander.Update())
	require.NotZero(t, s.held(3), "the tick that failed still sends its frames")
	s.Despawn(e)
	require.NoError(t, s.playOn())
}

func requireFaultOf(t *testing.T, fault error, e entity, text string) {
	t.Helper()
	var named *sightline.EntityError
	require.ErrorAs(t, fault, &named)
	require.Equal(t, e, named.Entity)
	require.ErrorContains(t, fault, text)
}

func TestAPositionThatIsNotFiniteIsOutOfSight(t *testing.T) {
	for _, bad := range []sightline.Position{{X: math.NaN()}, {Y: math.Inf(-1)}, {Z: math.NaN()}} {
		s := newStage(t)
		sighted, public := s.spawn(2), s.spawn(3)
		sightline.Set(s, sighted, sightline.ScopeSight)
		require.NoError(t, s.playOn())
		require.NotZero(t, s.held(2))

		sightline.Set(s, sighted, bad)
		requireFaultOf(t, s.playOn(), sighted, "not finite")
		require.Zero(t, s.held(2))
		require.NoError(t, s.playOn(), "a fault is reported once")

		sightline.Set(s, sighted, sightline.Position{X: 1})
		sightline.Set(s, public, sightline.Position{X: math.NaN(), Y: 2})
		requireFaultOf(t, s.playOn(), public, "Position.X is NaN")
		require.NotZero(t, s.held(2))
		require.Equal(t, &sightline.Position{Y: 2}, sightline.Get[sightline.Position](s.bystander, s.held(3)))
	}
}

func TestAValueBeyondItsRangeIsClamped(t *testing.T) {
	s := newStage(t)
	e := s.spawn(2)
	for value, want := range map[int32]int32{-1: 0, 1_000_001: 1_000_000} {
		sightline.Set(s, e, Health{value})
		fault := s.playOn()
		requireFaultOf(t, fault, e, "Health.N")
		require.ErrorContains(t, fault, "outside its range of 0 to 1000000")
		require.Equal(t, &Health{want}, sightline.Get[Health](s.bystander, s.held(2)))
	}
}

func TestAnAttachmentCycleChangesNothing(t *testing.T) {
	s := newStage(t)
	horse, rider := s.spawn(2), s.spawn(3)
	hand, err := s.SpawnPiece(rider, nil)
	require.NoError(t, errors.Join(err, s.Attach(rider, horse)))
	requireUnchanged := func() {
		require.Zero(t, s.Parent(horse))
		require.Zero(t, s.bystander.Parent(s.held(2)))
		require.Equal(t, s.held(2), s.bystander.Parent(s.held(3)))
	}
	for _, parent := range []entity{horse, rider, hand} {
		require.ErrorIs(t, s.Attach(horse, parent), ecs.ErrCycle)
		require.NoError(t, s.playOn())
		requireUnchanged()

		sightline.Set(s, horse, ecs.Parent{Entity: parent})
		requireFaultOf(t, s.playOn(), horse, "cycle")
		requireUnchanged()
	}
}
