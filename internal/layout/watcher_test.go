package layout

import (
	"maps"
	"math/rand/v2"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/parallel"
)

type (
	narrow [3]byte
	wide   [400]byte
	marked struct{}
)

// copier keeps the first byte of each entity's columns, from what a watcher tells it alone.
type copier struct {
	ids   [2]arche.ID
	bytes map[arche.Entity][2]byte
	told  int
}

func (c *copier) Open(t *Watched[struct{}], _ *arche.Query) {
	t.Columns = []Column{{ID: c.ids[0], Shadow: Shadow{Size: len(narrow{})}}, {ID: c.ids[1], Shadow: Shadow{Size: len(wide{})}}}
}

func (c *copier) Left(t *Watched[struct{}], row int) { delete(c.bytes, t.Entities[row]) }

func (c *copier) Arrived(*Watched[struct{}], int) {}

func (c *copier) Changed(t *Watched[struct{}], index int, rows dense.Bits) {
	for row := range rows.All() {
		e, column := t.Entities[row], &t.Columns[index]
		kept := c.bytes[e]
		kept[index] = *(*byte)(column.Row(column.Start, int(row)))
		c.bytes[e], c.told = kept, c.told+1
	}
}

func TestThreadsFindEveryChangeAndNoOther(t *testing.T) {
	const count = 3*spanRows + 1000
	require.Greater(t, count*len(wide{})/bytesPerPair, 2*parallel.WorthSharing, "with less, two helpers do not share the work")
	world, random := arche.NewWorld(), rand.New(rand.NewPCG(1, 2))
	c := &copier{ids: [2]arche.ID{arche.ComponentID[narrow](&world), arche.ComponentID[wide](&world)}, bytes: map[arche.Entity][2]byte{}}
	mark, watcher := arche.ComponentID[marked](&world), Watcher[struct{}]{Pool: parallel.NewPool(3)}
	scan := func() {
		c.told = 0
		watcher.Scan(new(world.Query(arche.All(c.ids[:]...))), c)
	}
	entities, want := make([]arche.Entity, count), map[arche.Entity][2]byte{}
	for round := range 6 {
		for i, e := range entities {
			switch fate := random.IntN(20); {
			case e.IsZero():
				entities[i] = world.NewEntity(c.ids[:]...)
				want[entities[i]] = [2]byte{}
			case fate < 2:
				kept := want[e]
				kept[fate]++
				*(*byte)(world.Get(e, c.ids[fate])), want[e] = kept[fate], kept
			case fate == 2 && round%2 == 0:
				world.RemoveEntity(e)
				delete(want, e)
				entities[i] = arche.Entity{}
			case fate == 3 && round%2 == 0 && !world.Has(e, mark):
				world.Add(e, mark)
			}
		}
		scan()
		require.True(t, maps.Equal(want, c.bytes), "round %d", round)
		scan()
		require.Zero(t, c.told, "nothing has changed since the last scan")
	}
}
