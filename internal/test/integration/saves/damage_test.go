package saves

import (
	"encoding/binary"
	"flag"
	"hash/crc32"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

const fixture = "testdata/format1.save"

var writeFixture = flag.Bool("write-fixture", false, "write the fixture of a new version of the format")

func sampleSchema() *sl.Schema {
	schema := newSchema()
	schema.Prefab("hero")
	return schema
}

// sample has something of each part of the format.
func sample(t testing.TB) *game {
	g := newGame(t, sampleSchema())
	ann, bob := g.AddPlayerAs("ann"), g.AddPlayerAs("bob")
	hero, sword, chest := g.spawn(1), g.spawn(2), g.spawn(3)
	_, err := g.SpawnPiece(hero, func(e sl.Entity) { sl.Set(g, e, Label{4}) })
	require.NoError(t, err)
	require.NoError(t, g.Attach(sword, hero))
	sl.Set(g, hero, sl.Position{X: 1.25, Y: 2, Z: 3})
	sl.Set(g, hero, sl.Owner{Player: ann})
	sl.Set(g, hero, sl.Prefab{ID: 1})
	sl.Set(g, hero, Gold{70})
	sl.Set(g, sword, Aim{chest})
	sl.Set(g, chest, sl.ScopeListed)
	require.NoError(t, sl.StoreOf[Bag](g).Set(hero, Bag{[]string{"rope"}, []sl.Entity{sword}}))
	g.SetPawn(ann, hero)
	g.ShowTo(bob, chest)
	g.HideFrom(bob, sword)
	_, err = g.Walls.Add(spatial.Wall{To: spatial.Point{X: 4}, Top: 2})
	require.NoError(t, err)
	g.Step(3)
	return g
}

func TestFormat1OpensWhole(t *testing.T) {
	if *writeFixture {
		require.NoError(t, os.WriteFile(fixture, sample(t).saveWorld(), 0o644))
	}
	data, err := os.ReadFile(fixture)
	require.NoError(t, err)
	g := newGame(t, sampleSchema())
	g.load(data)
	require.EqualValues(t, 3, g.Now())
	bob, ann := g.join("bob"), g.join("ann")
	g.Step(5)
	require.Equal(t, [][]int32{{1, 2, 4}, {1, 3, 4}}, [][]int32{labels(ann), labels(bob)})
	held := labelled(ann)
	bag, _ := sl.StoreOf[Bag](ann).Get(held[1])
	require.Equal(t, Bag{[]string{"rope"}, []sl.Entity{held[2]}}, bag)
	require.Equal(t, []any{&sl.Position{X: 1.25, Y: 2, Z: 3}, &Gold{70}, &sl.Prefab{ID: 1}},
		[]any{sl.Get[sl.Position](ann, held[1]), sl.Get[Gold](ann, held[1]), sl.Get[sl.Prefab](ann, held[1])})
	require.Equal(t, []sl.Entity{held[1], held[1], held[1]}, []sl.Entity{ann.Pawn(ann.ID), ann.Parent(held[2]), ann.Root(held[4])})
	require.Equal(t, &Aim{labelled(g)[3]}, sl.Get[Aim](g, labelled(g)[2]))
	_, blocked := g.Walls.Blocker(0, spatial.Point{X: 1, Y: -1}, spatial.Point{X: 1, Y: 1})
	require.True(t, blocked)
}

const versionAt, lengthAt, bodyAt = 8, 10, 18

func TestADamagedOrTooNewSaveLeavesTheWorldAsItWas(t *testing.T) {
	g := sample(t)
	good := g.saveWorld()
	for at := range good {
		_, err := g.Load(good[:at])
		require.ErrorIs(t, err, sl.ErrCorruptSave)
		require.ErrorContains(t, err, "cut short")

		changed := slices.Clone(good)
		changed[at] ^= 1 << (at % 8)
		_, err = g.Load(changed)
		if at == versionAt+1 {
			require.ErrorIs(t, err, sl.ErrSaveTooNew)
		} else {
			require.ErrorIs(t, err, sl.ErrCorruptSave)
		}
	}
	require.Equal(t, good, g.saveWorld())
}

func TestASaveFromALaterVersionOfTheGameIsRefused(t *testing.T) {
	schema := sl.NewSchema()
	sl.Replicate[Label](schema, sl.Migrate(1, func(old Label) (Label, error) { return Label{2 * old.N}, nil }))
	later := newGame(t, schema)
	later.spawn(1)
	_, err := newGame(t, newSchema()).Load(later.saveWorld())
	require.ErrorIs(t, err, sl.ErrSaveTooNew)
	require.ErrorContains(t, err, "Label has version 2")
}

// seal gives a body the length and the checksum that let it past the first checks.
func seal(header, body []byte) []byte {
	data := slices.Concat(header[:bodyAt], body)
	binary.LittleEndian.PutUint64(data[lengthAt:], uint64(len(data)+4))
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func FuzzLoad(f *testing.F) {
	g := sample(f)
	world, object := g.saveWorld(), g.bytes(g.SaveObjects(labelled(g)[1]))
	f.Add(world[bodyAt : len(world)-4])
	f.Add(object[bodyAt : len(object)-4])
	f.Fuzz(func(t *testing.T, body []byte) {
		g, data := newGame(t, sampleSchema(), sl.DefaultScope(sl.ScopeEveryone)), seal(world, body)
		before := allocated()
		_, err := g.Load(data)
		require.Less(t, allocated()-before, uint64(256<<10+1000*len(data)))
		if err != nil {
			require.Zero(t, g.World.Stats().Entities.Used+g.Walls.Len())
			return
		}
		g.join("ann")
		g.Step(3)
		g.load(g.saveWorld())
	})
}
