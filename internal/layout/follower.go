package layout

import (
	"slices"

	arche "github.com/mlange-42/arche/ecs"
)

// A Follower shares a Watcher's scans, so that a second reader of the world costs no second comparison.
type Follower interface {
	// Open returns what to tell of a new archetype's rows, and the ID and Size of each column to tell it of.
	Open(q *arche.Query) (Rows, []Column)
}

// Rows hears what a scan finds in one archetype, before the Visitor does.
type Rows interface {
	Arrived(row int, e arche.Entity)
	// Changed is given the column's index among those that Open returned.
	Changed(index int, column *Column, first int, rows uint64)
}

// followed is what an archetype keeps for a Follower.
type followed struct {
	rows Rows
	// shared has the place in Columns of each of the follower's. Those from visited on are the follower's alone.
	shared  []int
	visited int
}

func (t *Watched[T]) follow(follower Follower, q *arche.Query) {
	t.visited = len(t.Columns)
	if follower == nil {
		return
	}
	var wanted []Column
	t.rows, wanted = follower.Open(q)
	for _, column := range wanted {
		at := slices.IndexFunc(t.Columns, func(c Column) bool { return c.ID == column.ID })
		if at < 0 {
			at, t.Columns = len(t.Columns), append(t.Columns, column)
		}
		t.Columns[at].Skip, t.shared = false, append(t.shared, at)
	}
}

func (t *Watched[T]) tellFollower() {
	for index, at := range t.shared {
		for chunk, arrived := range t.arrived {
			if rows := arrived | t.Columns[at].changed[chunk]; rows != 0 {
				t.rows.Changed(index, &t.Columns[at], chunk*Chunk, rows)
			}
		}
	}
}
