package replication

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
)

// A deed is what one commit did to an entity. A reshape is a birth, or a position that came or went.
type deed struct {
	tick, stride   uint64
	rose, reshaped bool
}

// A rover is the naive model of an entity with a position of plain axes.
type rover struct {
	placed bool
	words  [3]uint64
	deeds  []deed
}

func (r *rover) since(base uint64) (sum deed) {
	for _, d := range r.deeds {
		if d.tick > base {
			sum = deed{d.tick, sum.stride + d.stride, sum.rose || d.rose, sum.reshaped || d.reshaped}
		}
	}
	return sum
}

func (r *rover) read(tick uint64, fields []schema.Field, value unsafe.Pointer) {
	d := deed{tick: tick, reshaped: !r.placed}
	for i := range fields {
		word, _ := fields[i].Load(value)
		d.stride, d.rose = max(d.stride, min(word-r.words[i], r.words[i]-word)), i == 2 && word != r.words[i]
		r.words[i] = word
	}
	if r.placed = true; d.reshaped || d.stride != 0 {
		r.deeds = append(r.deeds, d)
	}
}

// oddAxes are about the limits of float32, of the fast way's range and of a word, at four steps to the unit.
var oddAxes = []float64{
	math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat32, math.Copysign(0, -1), 1e-42,
	1 << 14, 1 << 29, -1 << 30, 1 << 48, -1 << 48, 3 << 46, 1 << 49, -1 << 49, -3 << 49, -3 << 50, 1 << 50, -1 << 50,
}

func stray(random *rand.Rand, axis float64, restless int) float64 {
	switch {
	case random.IntN(1+restless%4*5) != 0:
		return axis
	case restless%3 == 0 && random.IntN(6) == 0:
		return oddAxes[random.IntN(len(oddAxes))]
	}
	return axis + float64(random.IntN(2<<(restless%14))-1<<(restless%14))/8
}

func TestPositionsWithoutCellsFollowTheModel(t *testing.T) {
	t.Run("flat", followRovers[struct{ X, Y float64 }]("X", "Y"))
	t.Run("upright", followRovers[struct{ X, Y, Z float64 }]("X", "Z", "Y"))
	t.Run("flat float32", followRovers[struct{ X, Y float32 }]("Y", "X"))
	t.Run("upright float32", followRovers[struct{ X, Y, Z float32 }]("Z", "X", "Y"))
}

// followRovers has ticks skipped, positions taken off and put back, slots used again, and columns read twice in a commit.
func followRovers[T any](axes ...string) func(*testing.T) {
	return func(t *testing.T) {
		const rows = 64
		plain, fast := newTwin(t, reflect.TypeFor[T](), axes, 0), newTwin(t, reflect.TypeFor[T](), axes, 0)
		random, world, fields := rand.New(rand.NewPCG(1, 2)), arche.NewWorld(), fast.Snap.Columns[0].Plan.Fields
		kins := map[*twin]*snapshot.Kin{plain: {}, fast: {}}
		slots, rovers, column := make([]slot, rows), make([]rover, rows), make([]T, rows)
		tick, walked := uint64(1<<32-200), 0
		for range 150 {
			if tick++; random.IntN(12) == 0 {
				tick += random.Uint64N(20)
			}
			plain.Snap.Advance(tick)
			fast.Snap.Advance(tick)
			var present uint64
			for row := range rovers {
				r, fate := &rovers[row], random.IntN(100)
				switch {
				case fate == 0 || slots[row] == 0:
					e, old := world.NewEntity(), slots[row]
					for tw, kin := range kins {
						if slots[row] = tw.Snap.Add(e, kin); old != 0 {
							tw.Snap.Kill(old)
						}
					}
					*r, column[row] = rover{deeds: []deed{{tick: tick, reshaped: true}}}, *new(T)
				case fate == 1 && r.placed:
					for tw := range kins {
						tw.Snap.Remove(&tw.Snap.Columns[0], slots[row])
					}
					r.placed, r.deeds = false, append(r.deeds, deed{tick: tick, reshaped: true})
				}
				if r.placed || random.IntN(3) == 0 {
					present |= 1 << row
				}
			}
			for range 1 + random.IntN(5)/4 {
				for row := range dense.Ones(present) {
					value := unsafe.Pointer(&column[row])
					for i := range fields {
						fields[i].SetFloat(value, stray(random, fields[i].Float(value), row))
					}
					rovers[row].read(tick, fields, value)
					plain.Snap.SetPosition(slots[row], value)
				}
				before := len(fast.Snap.Moved)
				left := fast.Snap.MoveRows(slots, unsafe.Pointer(&column[0]), int(unsafe.Sizeof(column[0])), present)
				walked += len(fast.Snap.Moved) - before
				for row := range dense.Ones(left) {
					fast.Snap.SetPosition(slots[row], unsafe.Pointer(&column[row]))
				}
			}
			plain.Snap.Settle()
			fast.Snap.Settle()
			fast.Prepare()
			requireSameMoves(t, plain.Snap, fast.Snap)
			for _, age := range []uint64{1, 2, 3 + random.Uint64N(13), 16, 17, 18 + random.Uint64N(60)} {
				requireRovers(t, fast, slots, rovers, tick-age)
			}
		}
		require.Greater(t, walked, 1000)
	}
}

func requireSameMoves(t *testing.T, plain, fast *snapshot.Snapshot) {
	moves := func(snap *snapshot.Snapshot) map[slot][][3]float64 {
		bySlot := map[slot][][3]float64{}
		for i, at := range snap.Moved {
			bySlot[at] = append(bySlot[at], [3]float64{snap.MovedTo[i].X, snap.MovedTo[i].Y, snap.MovedTo[i].Height})
		}
		return bySlot
	}
	require.Equal(t, moves(plain), moves(fast))
	require.True(t, slices.EqualFunc(plain.Places, fast.Places, func(a, b snapshot.Place) bool { return a == b || !a.Valid && !b.Valid }))
	require.ElementsMatch(t, plain.Replaced.Keys(), fast.Replaced.Keys())
	require.Equal(t, plain.Lows, fast.Lows)
	require.Equal(t, plain.Recent(plain.Tick), fast.Recent(fast.Tick))
}

// requireRovers holds what is sent to the deeds after base alone, since the receiver may have seen no others.
func requireRovers(t *testing.T, tw *twin, slots []slot, rovers []rover, base uint64) {
	snap, position, known := tw.Snap, &tw.Snap.Columns[0], tw.Snap.Tick-base <= snapshot.HistoryTicks
	tw.records.reset(snap, base)
	var followed []slot
	for row, at := range slots {
		r, sum := &rovers[row], rovers[row].since(base)
		if r.deeds[0].tick > base {
			continue // no receiver has it as of base
		}
		changed := sum.tick != 0
		if changed != snap.PublicChangedAfter(at, base) || sum.reshaped != snap.RestChangedAfter(at, base) ||
			known && changed != tw.records.window.Since(snap, base).Any.Has(at) {
			t.Fatalf("tick %d: row %d since %d: want %+v", snap.Tick, row, base, sum)
		}
		if changed || known { // within the history, a dense list asks about those at rest too
			followed = append(followed, at)
		}
		if !changed || sum.reshaped {
			continue
		}
		if !known || sum.stride >= snapshot.LongTravel {
			sum.stride = math.MaxUint64
		}
		var room snapshot.Room
		travel, changedAt := snap.Since(position, at, base, &room)
		if words := snap.Words(position, at, &room); !slices.Equal(words, r.words[:len(words)]) ||
			travel != sum.stride || changedAt[0] > base != (sum.rose || !known) {
			t.Fatalf("tick %d: row %d since %d: got %v, %d and %v, want %v and %+v", snap.Tick, row, base, words, travel, changedAt, r.words, sum)
		}
	}
	for i, encoded := range tw.records.listSlots(&tw.System, followed) {
		at, want := followed[i], record(0)
		if snap.PublicChangedAfter(at, base) {
			want = tw.records.encode(snap, at, 0)
		}
		if (encoded == 0) != (want == 0) || !slices.Equal(tw.bitsOf(encoded), tw.bitsOf(want)) {
			t.Fatalf("tick %d: slot %d since %d is not assembled as it is written", snap.Tick, at, base)
		}
	}
}
