package host_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	// Aim holds a reference.
	Aim struct{ At sightline.Entity }
	// Order is a command and an event.
	Order struct {
		Target sightline.Entity
		Words  []string
	}
	// Steer is an input.
	Steer struct{ Speed int8 }
)

// busyGame puts something of every kind in its frames and replies.
type busyGame struct {
	*sightlinetest.Game
	schema *sightline.Schema
	// player has a pawn, and neither end of a connection yet.
	player sightline.PlayerID
}

func steer(sim *sightline.Sim) {
	for in := range sightline.Inputs[Steer](sim) {
		if at := sightline.Get[sightline.Position](sim, in.Entity); at != nil {
			at.X += float64(in.Value.Speed)
		}
	}
}

func newBusyGame(t testing.TB) *busyGame {
	schema := sightline.NewSchema(sightline.Precision(0.5))
	sightline.Replicate[Aim](schema)
	sightline.Replicate[Purse](schema, audience.Owner)
	sightline.ReplicateStored[Diary](schema)
	sightline.RegisterEvent[Order](schema)
	sightline.RegisterCommand[Order](schema)
	sightline.RegisterInput[Steer](schema)
	schema.Prefab("rocket")
	g := &busyGame{Game: sightlinetest.New(t, schema, sightline.Threads(1)), schema: schema}
	g.player = g.AddPlayer()
	position := sightline.ComponentID[sightline.Position](g)
	pawn, passing := g.Spawn(nil, position), g.Spawn(nil, position)
	sightline.Set(g, pawn, sightline.Owner{Player: g.player})
	sightline.OnCommand(g.Server, func(sightline.PlayerID, Order) {})
	g.AddSystem(steer)
	g.AddSystem(func(sim *sightline.Sim) {
		if sim.Now()%3 == 0 {
			sim.Despawn(passing)
			passing = sim.Spawn(nil, position)
			_, err := sim.SpawnPiece(passing, nil)
			require.NoError(t, errors.Join(err, sim.Attach(passing, pawn)))
			require.NoError(t, sightline.Emit(sim, Order{passing, []string{"go"}}, sightline.ToEveryone()))
			require.NoError(t, sightline.StoreOf[Diary](sim).Set(pawn, Diary{strings.Repeat("x", int(sim.Now()%12*30))}))
		}
		sightline.Set(sim, pawn, Aim{passing})
		sightline.Set(sim, pawn, Purse{float64(sim.Now())})
	})
	return g
}

func (g *busyGame) newClient(t testing.TB, conn transport.Conn) *sightline.Client {
	c, err := sightline.NewClient(sightline.NewWorld(), g.schema, conn, sightline.OnFault(func(error) {}))
	require.NoError(t, err)
	c.AddSystem(steer)
	sightline.ProvideInput(c, func(sightline.Entity) (Steer, bool) { return Steer{1}, true })
	sightline.OnEvent(c, func(order Order) { _ = sightline.Send(c, order) })
	return c
}

// A tape is packets, each after its length in two bytes. An empty one ends a tick.
type tape struct {
	transport.Conn
	bytes []byte
}

func (t *tape) Send(packet []byte) error {
	t.add(packet)
	return t.Conn.Send(packet)
}

func (t *tape) add(packet []byte) {
	t.bytes = append(binary.LittleEndian.AppendUint16(t.bytes, uint16(len(packet))), packet...)
}

func record(t testing.TB, ticks int, faults transport.Faults) (fromServer, fromClient []byte) {
	g, link := newBusyGame(t), transport.NewLink(1, faults)
	down, up := &tape{Conn: link.ServerEnd()}, &tape{Conn: link.ClientEnd()}
	require.NoError(t, g.Connect(g.player, down))
	c := g.newClient(t, up)
	for range ticks {
		up.add(nil)
		require.NoError(t, errors.Join(g.Tick(), c.Update()))
		down.add(nil)
		link.Advance()
	}
	return down.bytes, up.bytes
}

func replay(bytes []byte, conn transport.Conn, tick func()) {
	for ticks := 0; len(bytes) >= 2 && ticks < 50; {
		length := min(int(binary.LittleEndian.Uint16(bytes))%(2*transport.MaxPacket), len(bytes)-2)
		if length == 0 {
			tick()
			ticks++
		} else {
			_ = conn.Send(slices.Clone(bytes[2 : 2+length])) // it fails once the other side has had enough
		}
		bytes = bytes[2+length:]
	}
	tick()
}

func addRecordings(f *testing.F, pick func(fromServer, fromClient []byte) []byte) {
	f.Add(pick(record(f, 4, transport.Faults{})))
	f.Add(pick(record(f, 14, transport.Faults{})))
	f.Add(pick(record(f, 20, transport.Faults{Loss: 0.2, Delay: 1})))
}

// FuzzServer has a player and a stranger send anything. The tick goes on, and the stranger is sent nothing.
func FuzzServer(f *testing.F) {
	addRecordings(f, func(_, fromClient []byte) []byte { return fromClient })
	f.Fuzz(func(t *testing.T, bytes []byte) {
		g := newBusyGame(t)
		bystander := g.Join(transport.Faults{})
		serverEnd, clientEnd := transport.Pipe()
		require.NoError(t, g.Connect(g.player, serverEnd))
		replay(bytes, clientEnd, func() { g.Step(1) })

		serverEnd, clientEnd = transport.Pipe()
		g.Accept(serverEnd)
		replay(bytes[:min(len(bytes), 300)], clientEnd, func() { g.Step(1) })
		packet, _ := clientEnd.Receive()
		require.Nil(t, packet)
		require.Equal(t, g.Now(), bystander.Stats().Frames)
	})
}

// FuzzClient has a server send anything. The client either goes on, or ends the connection with a reason.
func FuzzClient(f *testing.F) {
	addRecordings(f, func(fromServer, _ []byte) []byte { return fromServer })
	g := newBusyGame(f)
	f.Fuzz(func(t *testing.T, bytes []byte) {
		serverEnd, clientEnd := transport.Pipe()
		c := g.newClient(t, clientEnd)
		replay(bytes, serverEnd, func() {
			if err := c.Update(); err != nil {
				require.Equal(t, transport.BadPacket, transport.ReasonFor(err).Code, err)
			}
		})
	})
}
