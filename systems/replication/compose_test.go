package replication

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

type (
	armour struct{ Front, Back int16 }
	flat   struct{ X, Y float64 }
	mood   struct{ Level uint8 }
)

// twin is one snapshot of two that are given the same changes: one by the plain ways, and one by the fast ones.
type twin struct {
	System
	records records
}

func newTwin(t *testing.T, position reflect.Type, axes []string, entities int) *twin {
	draft := schema.Draft{Transform: schema.Transform{Type: position, Axes: axes, Precision: 0.25}}
	draft.AddColumn(reflect.TypeFor[armour](), false)
	draft.AddColumn(reflect.TypeFor[mood](), false)
	for count := range maskedFields * (len(axes) - 2) { // so many types are listed in a state, rather than flagged
		draft.AddColumn(reflect.ArrayOf(1+count, reflect.TypeFor[bool]()), false)
	}
	compiled, err := draft.Compile(reflect.TypeFor[ecs.Owner](), reflect.TypeFor[ecs.Prefab]())
	require.NoError(t, err)
	require.NotNil(t, compiled.PlainAxes)
	snap, world, kin := snapshot.New(compiled, ecs.ScopeEveryone, func(error) {}), arche.NewWorld(), &snapshot.Kin{}
	for range entities {
		snap.Add(world.NewEntity(), kin)
	}
	return &twin{System: System{Snap: snap}}
}

func setOn[T any](at slot, value T, twins ...*twin) {
	for _, tw := range twins {
		tw.Snap.SetComponent(&tw.Snap.Columns[tw.Snap.Schema.Column(reflect.TypeFor[T]()).Index], at, unsafe.Pointer(&value))
	}
}

func (tw *twin) bitsOf(encoded record) []byte {
	var w wire.Writer
	tw.records.write(&w, encoded)
	w.Flag(true)
	return w.Bytes()
}

func TestFastWaysGiveThePlainBits(t *testing.T) {
	const entities = 40
	for position, axes := range map[reflect.Type][]string{reflect.TypeFor[flat](): {"X", "Y"}, reflect.TypeFor[ecs.Position](): {"X", "Y", "Z"}} {
		plain, fast, random := newTwin(t, position, axes, entities), newTwin(t, position, axes, entities), rand.New(rand.NewPCG(1, 1))
		slots, places := append([]slot{}, fast.Snap.Born...), make([]ecs.Position, entities)
		spawns := make([]exception, entities)
		for tick := uint64(1); tick < 150; tick++ {
			plain.Snap.Advance(tick)
			fast.Snap.Advance(tick)
			for i, at := range slots {
				// Strides are multiples of an eighth, so half of them are ties to round.
				stride := func() float64 { return float64(random.IntN(1<<(i%16))-1<<(i%16)/2) / 8 }
				if random.IntN(1+i%3*4) == 0 {
					places[i].X, places[i].Y = places[i].X+stride(), places[i].Y+stride()
				}
				if random.IntN(20) == 0 {
					places[i].Z += stride()
				}
				value := unsafe.Pointer(&places[i])
				if plain.Snap.SetPosition(at, value); fast.Snap.MoveRows(slots[i:], value, 0, 1) != 0 {
					fast.Snap.SetPosition(at, value)
				}
				if random.IntN(30) == 0 {
					setOn(at, armour{int16(stride() * 8), 3}, plain, fast)
				}
				if random.IntN(30) == 0 {
					setOn(at, mood{uint8(tick)}, plain, fast)
				}
				if random.IntN(200) == 0 {
					for _, snap := range []*snapshot.Snapshot{plain.Snap, fast.Snap} {
						snap.Remove(&snap.Columns[snap.Schema.Column(reflect.TypeFor[mood]()).Index], at)
					}
				}
			}
			plain.Snap.Settle()
			fast.Snap.Settle()
			require.ElementsMatch(t, plain.Snap.Moved, fast.Snap.Moved)
			require.Equal(t, plain.Snap.Lows, fast.Snap.Lows)
			require.Equal(t, plain.Snap.Recent(tick), fast.Snap.Recent(tick))
			fast.Prepare()
			for i, at := range slots {
				var want, got wire.Writer
				writeState(&want, plain.Snap, at)
				spawns[i].spawning = at
				writeSpawnState(&got, fast.Snap, &spawns[i])
				spawns[i].sent.add(tick)
				require.Equal(t, want.Bytes(), got.Bytes())
			}
			for base := tick - 1; base > 0 && tick-base <= snapshot.HistoryTicks; base-- {
				plain.records.reset(plain.Snap, base)
				fast.records.reset(fast.Snap, base)
				fast.records.slots = fast.records.slots[:0]
				for _, at := range slots {
					changed := plain.Snap.PublicChangedAfter(at, base)
					if require.Equal(t, changed, fast.records.window.Since(fast.Snap, base).Any.Has(at)); changed {
						fast.records.slots = append(fast.records.slots, at)
					}
				}
				for i, encoded := range fast.records.listSlots(&fast.System, fast.records.slots) {
					require.Equal(t, plain.bitsOf(plain.records.encode(plain.Snap, fast.records.slots[i], 0)), fast.bitsOf(encoded))
				}
			}
		}
	}
}

func TestDenseUpdatesGiveThePlainBits(t *testing.T) {
	random, taken := rand.New(rand.NewPCG(1, 1)), 0
	for range 500 {
		var plain, fast wire.Writer
		var ids []NetID
		var list []record
		r, kept, share := &Receiver{entries: make([]entry, 30+random.IntN(2))}, records{}, random.Float64()
		for id := range NetID(len(r.entries)) {
			var encoded record
			if length := 1 + random.UintN(40); id > 0 && random.Float64() < share {
				encoded = newRecord(random.Uint64N(1<<length), length)
				ids, list = append(ids, id), append(list, encoded)
			}
			r.watch, kept.bySlot = append(r.watch, id), append(kept.bySlot, encoded)
		}
		dense := len(ids) > 0 && riceShift(len(ids), ids[len(ids)-1]) == 0
		if require.Equal(t, dense, r.writeDense(&fast, r.watch, kept.bySlot, &kept)); dense {
			taken++
			plain.Flag(true)
			r.startList(&plain, len(ids), 0)
			writeList(&plain, ids, 0, list, &kept)
		}
		require.Equal(t, string(plain.Bytes()), string(fast.Bytes()))
	}
	require.Greater(t, taken, 200)
}
