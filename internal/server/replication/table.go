package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/wire"
)

// table gives one client's ids to the entities that it receives.
type table struct {
	entries   []entry            // by id
	ids       dense.Table[netID] // by slot
	used      dense.Bits
	maybeFree netID // no lower id is free
	// partial are the roots whose spawn went out before those of all their pieces.
	partial []netID
}

type entry struct {
	slot  slot // 0 once it is no longer received
	above netID
	// since is the tick from which the player has received it.
	since   uint64
	granted uint64 // the personal columns that the player has
	// spawnedIn has the low bits of the last frame that carried its spawn.
	spawnedIn uint32
	owed      newsFlags
	class     class // in which it waits, if anything is owed
	// fate is what became of one that is no longer received.
	fate  frame.Op
	piece bool
}

func newTable() table { return table{entries: []entry{{}}, used: dense.Bits{1}} }

func (t *table) idWidth() frame.IDWidth { return frame.IDWidth(wire.WidthFor(len(t.entries))) }

func (t *table) reserve(gains, room int) {
	dense.Reserve(&t.ids, t.ids.Len()+gains)
	t.entries, t.used = slices.Grow(t.entries, room), slices.Grow(t.used, room/64)
}

func (t *table) newID() netID {
	id := t.used.FirstAbsent(t.maybeFree)
	t.maybeFree = id
	t.used.Add(id)
	dense.Reach(&t.entries, id)
	return id
}

func (t *table) freeID(id netID) {
	t.used.Remove(id)
	t.entries[id], t.maybeFree = entry{}, min(t.maybeFree, id)
	for last := netID(len(t.entries) - 1); !t.used.Has(last); last-- {
		t.entries = t.entries[:last]
	}
}

// isSpawned reports whether a client that applies this tick's frame has a living id.
func (t *table) isSpawned(id netID) bool { return t.entries[id].owed&spawnNews == 0 }

// isShown is isSpawned for an entity in the client's world, where an object enters only when it is whole.
func (t *table) isShown(id netID) bool {
	for above := id; above != 0 && len(t.partial) > 0; above = t.entries[above].above {
		if slices.Contains(t.partial, above) {
			return false
		}
	}
	return t.isSpawned(id)
}
