package replication

import (
	"cmp"
	"slices"
)

// An entity that is hidden and shown again gets another id. Its spawn must not reach a client without the removal of
// the old id, or the client would hold it twice. Only a frame that leaves things out has to see to that.

// unackedRemovals finds them by the entity that was hidden, and by what they hung from.
type unackedRemovals struct {
	listed           bool
	byBirth, byAbove []keyedID
}

type keyedID struct {
	key uint64
	id  NetID
}

func compareKeyed(a, b keyedID) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.id, b.id))
}

func (u *unackedRemovals) list(r *Receiver) {
	u.listed, u.byBirth, u.byAbove = true, u.byBirth[:0], u.byAbove[:0]
	for i := range r.exceptions {
		x := &r.exceptions[i]
		if x.op == hiddenOp {
			u.byBirth = append(u.byBirth, keyedID{x.birth, x.id})
		}
		if above := r.entries[x.id].above; above != 0 && (x.op == hiddenOp || x.op == destroyedOp) {
			u.byAbove = append(u.byAbove, keyedID{uint64(above), x.id})
		}
	}
	slices.SortFunc(u.byBirth, compareKeyed)
	slices.SortFunc(u.byAbove, compareKeyed)
}

// takeReplaced reports whether the frame has the removals that a spawn must come with.
func (f *filling) takeReplaced(spawn *exception) bool {
	if !f.removals.listed {
		f.removals.list(f.r)
	}
	return f.takeRemovals(f.removals.byBirth, f.r.Snap.Nodes[f.r.entries[spawn.id].slot].Birth, 0)
}

// takeRemovals takes what hung beneath each too, since a client keeps a parent for as long as its children.
func (f *filling) takeRemovals(sorted []keyedID, key uint64, depth int) bool {
	at, _ := slices.BinarySearchFunc(sorted, keyedID{key: key}, compareKeyed)
	for ; at < len(sorted) && sorted[at].key == key && depth < deepestClaim; at++ {
		id := sorted[at].id
		if !f.takeRemovals(f.removals.byAbove, uint64(id), depth+1) || !f.takeException(f.r.exception(id)) {
			return false
		}
	}
	return true
}
