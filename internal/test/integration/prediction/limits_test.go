package prediction

import (
	"encoding/binary"
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// forger is a client that acks honestly, and beside that sends whatever inputs the test writes.
type forger struct {
	*sightlinetest.Client
	g        *game
	pawn     sl.Entity
	sequence uint64
}

type forged struct {
	tick, ordinal, lag uint64
	data               []byte
}

func (g *game) joinForger() *forger {
	f := &forger{Client: g.Join(transport.Faults{}), g: g, pawn: g.spawnAt(0, 0)}
	sl.Set(g, f.pawn, sl.Owner{Player: f.ID})
	sl.Set(g, f.pawn, Ammo{1_000_000})
	g.Step(3)
	return f
}

func (f *forger) ownID() uint32 { return f.NetID(theOne[Ammo](f.g.t, f)) }

// entry is one input of the first kind, in the wire's format.
func entry(id uint32, move Move) []byte {
	value := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, math.Float64bits(move.X)), math.Float64bits(move.Y))
	if value = append(value, 0); move.Plant {
		value[16] = 1
	}
	return append(append(binary.AppendUvarint(nil, uint64(id)<<1), byte(len(value))), value...)
}

// reply sends one packet, with the inputs' part that write appends.
func (f *forger) reply(write func(*wire.Writer)) {
	var w wire.Writer
	stream.Ack{}.Write(&w)
	w.Flag(false) // no events
	write(&w)
	w.Flag(false) // no commands
	header := wire.Header{Kind: wire.Reply, Tick: f.Stats().ServerTick, Long: true, Parts: 1}
	_ = f.Link.ClientEnd().Send(header.AppendPacket(nil, w.Bytes())) // it fails once the server has had enough
}

// send takes the newest batch first.
func (f *forger) send(batches ...forged) {
	f.sequence += uint64(len(batches))
	f.reply(func(w *wire.Writer) { writeBatches(w, f.Stats().ServerTick, f.sequence, batches) })
}

func writeBatches(w *wire.Writer, acked, sequence uint64, batches []forged) {
	w.Flag(true)
	w.Bits(1, 16)
	w.Uint(0)
	for i, b := range batches {
		w.Flag(true)
		w.Uint(sequence - uint64(i))
		w.Uint(b.tick - acked)
		w.Uint(b.ordinal)
		w.Uint(0)
		w.Uint(b.lag)
		if b.lag != 0 {
			w.Put(31, 5) // as many unseen frames as it can claim
		}
		w.Blob(b.data)
		w.Put(0, 4) // no older batches
	}
	w.Flag(false)
}

// step is Game.Step for a game in which the forger may be thrown out. It returns why, if so.
func (f *forger) step(honest *player) *transport.Closed {
	require.NoError(f.g.t, f.g.Tick())
	require.NoError(f.g.t, honest.Update())
	honest.Link.Advance()
	why, _ := errors.AsType[*transport.Closed](f.Update())
	return why
}

func TestBadInputsAreRefusedAndHarmNobody(t *testing.T) {
	repeat := func(b forged, count int) (batches []forged) {
		for range count {
			batches = append(batches, b)
		}
		return batches
	}
	for name, test := range map[string]struct {
		send          func(f *forger, next uint64, own []byte)
		lost, refused uint64
		thrownOutFor  string
	}{
		"the far future":   {send: func(f *forger, next uint64, own []byte) { f.send(forged{tick: next + input.MaxLead + 1, data: own}) }, refused: 1},
		"the end of time":  {send: func(f *forger, _ uint64, own []byte) { f.send(forged{tick: math.MaxUint64, data: own}) }, refused: 1},
		"the last tick":    {send: func(f *forger, next uint64, own []byte) { f.send(forged{tick: next - 1, data: own}) }, lost: 1},
		"the far past":     {send: func(f *forger, _ uint64, own []byte) { f.send(forged{data: own}) }, lost: 1},
		"another's entity": {send: func(f *forger, next uint64, _ []byte) { f.send(forged{tick: next, data: entry(1, Move{X: 1})}) }, refused: 1},
		"no entity":        {send: func(f *forger, next uint64, _ []byte) { f.send(forged{tick: next, data: entry(1<<31, Move{X: 1})}) }, refused: 1},
		"two for one entity": {send: func(f *forger, next uint64, own []byte) {
			f.send(forged{tick: next, data: append(entry(f.ownID(), Move{}), own...)})
		}, refused: 1},
		"NaN": {send: func(f *forger, next uint64, _ []byte) {
			f.send(forged{tick: next, data: entry(f.ownID(), Move{X: math.NaN()})})
		}, thrownOutFor: "Move.X is NaN"},
		"infinity": {send: func(f *forger, next uint64, _ []byte) {
			f.send(forged{tick: next, data: entry(f.ownID(), Move{Y: math.Inf(-1)})})
		}, thrownOutFor: "Move.Y is NaN, infinite"},
		"a value cut short": {send: func(f *forger, next uint64, own []byte) {
			f.send(forged{tick: next, data: own[:len(own)-1]})
		}, thrownOutFor: "malformed"},
		"the same keys twice": {send: func(f *forger, next uint64, _ []byte) {
			f.send(repeat(forged{tick: next, data: entry(f.ownID(), Move{})}, 2)...)
		}, thrownOutFor: "malformed"},
		"a long batch": {send: func(f *forger, next uint64, _ []byte) {
			f.send(forged{tick: next, data: make([]byte, 901)})
		}, thrownOutFor: "past the limit of 900"},
		"a flood for one tick": {send: func(f *forger, next uint64, _ []byte) {
			f.send(repeat(forged{tick: next}, 5)...)
		}, thrownOutFor: "more than 4 batches"},
		"a flood in one reply": {send: func(f *forger, next uint64, _ []byte) {
			f.send(repeat(forged{tick: next + 100}, 65)...)
		}, thrownOutFor: "more than 64 batches"},
		"a flood that waits": {send: func(f *forger, next uint64, _ []byte) {
			for range 9 {
				f.send(repeat(forged{tick: next + 100}, 64)...)
			}
		}, thrownOutFor: "more than 516 batches"},
	} {
		t.Run(name, func(t *testing.T) {
			// The honest player is sent the same bytes as if the forger had sent nothing.
			sightlinetest.RequireSecret(t, func(forge bool) *sightlinetest.Client {
				g := newGame(t)
				honest, f := g.join(slow), g.joinForger()
				honest.input = always(Move{X: 0.1})
				if forge {
					test.send(f, g.Now()+1, entry(f.ownID(), Move{X: 1, Plant: true}))
				}
				var why *transport.Closed
				for range input.MaxLead + 10 {
					why = f.step(honest)
				}
				if forge && test.thrownOutFor != "" {
					require.ErrorContains(t, why, test.thrownOutFor)
					require.ErrorContains(t, errors.Join(g.TakeFaults()...), test.thrownOutFor)
				} else if require.Nil(t, why); forge {
					require.Equal(t, []uint64{test.lost, test.refused}, []uint64{g.statsOf(f.ID).InputsLost, g.statsOf(f.ID).InputsRefused})
				}
				return honest.Client
			})
		})
	}
}

func TestNoSystemIsGivenAnInputOfAPlayerWhoHasLeft(t *testing.T) {
	g := newGame(t)
	honest, f := g.join(slow), g.joinForger()
	g.OnDisconnect(func(id sl.PlayerID, _ error) { g.RemovePlayer(id, "gone") })
	g.AddSystem(func(sim *sl.Sim) {
		for in := range sl.Inputs[Move](sim) {
			require.Contains(t, g.Players(), in.Player)
		}
	})
	goodThenBad := append(entry(f.ownID(), Move{X: 1}), entry(f.ownID(), Move{X: math.NaN()})...)
	f.send(forged{tick: g.Now() + 1, data: goodThenBad})
	require.ErrorContains(t, f.step(honest), "Move.X is NaN")
	require.ErrorContains(t, errors.Join(g.TakeFaults()...), "Move.X is NaN")
	require.NotContains(t, g.Players(), f.ID)
}

func TestAnInputAtTheLimitsIsUsed(t *testing.T) {
	g := newGame(t, sl.LagCompensation(100e6))
	f := g.joinForger()
	g.Step(10)
	tick, views := g.Now()+1+input.MaxLead, map[uint64]float64{}
	g.AddSystem(func(sim *sl.Sim) {
		for in := range sl.Inputs[Move](sim) {
			views[sim.Now()] = in.ViewTick
		}
	})
	f.send(forged{tick: tick, lag: math.MaxUint16, data: entry(f.ownID(), Move{X: 1})})
	g.Step(input.MaxLead + 1)
	require.Equal(t, map[uint64]float64{tick: float64(tick - 1 - 6)}, views)
}

// FuzzInputs gives the server any bits as the inputs' part of a reply, in several ticks.
func FuzzInputs(f *testing.F) {
	for _, batches := range [][]forged{
		{{tick: 30, data: entry(2, Move{1, 2, true})}, {tick: 29, lag: 40, data: entry(1, Move{X: 3})}},
		{{tick: 28, ordinal: 1, data: entry(2, Move{Plant: true})}, {tick: 28, data: entry(2, Move{})}},
	} {
		var w wire.Writer
		writeBatches(&w, 26, 2, batches)
		f.Add(w.Bytes(), uint16(w.Len()), w.Bytes(), uint16(w.Len()))
	}
	f.Fuzz(func(t *testing.T, first []byte, firstBits uint16, second []byte, secondBits uint16) {
		g := newGame(t, sl.LagCompensation(100e6))
		honest, forger := g.join(slow), g.joinForger()
		honest.input = always(Move{X: 1})
		g.AddSystem(func(sim *sl.Sim) {
			for in := range sl.Inputs[Move](sim) {
				require.Equal(t, sim.Owner(in.Entity), in.Player)
				require.False(t, math.IsNaN(in.Value.X*0) || math.IsNaN(in.Value.Y*0))
				require.InDelta(t, float64(sim.Now()-4), in.ViewTick, 3)
			}
		})
		for tick := range 24 {
			if data, bits := first, firstBits; tick < 2 {
				if tick == 1 {
					data, bits = second, secondBits
				}
				forger.reply(func(w *wire.Writer) { w.Raw(data, min(int(bits), 8*len(data), 8000)) })
			}
			_ = forger.step(honest) // it may well be thrown out
		}
		g.TakeFaults()
		require.True(t, honest.Connected())
		require.Zero(t, honest.Stats().Rollbacks)
		require.Zero(t, g.statsOf(honest.ID).InputsLost)
	})
}
