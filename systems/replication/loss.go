package replication

import "github.com/sightline/sightline/ecs"

// A staleEntry is a remembered root or one of its pieces. It keeps its id, so it is the same entity when seen again.
type staleEntry struct {
	id     NetID
	pieces []uint64 // by birth, for a root
	root   uint64
}

func (r *Receiver) lose(lost []slot, scratch *Scratch) {
	if len(lost) == 0 {
		return
	}
	r.keepRemembered(scratch)
	for _, at := range lost {
		id := r.ids.Get(at)
		if id == 0 {
			continue
		}
		node, e := &r.Snap.Nodes[at], &r.entries[id]
		r.ids.Delete(at)
		r.referrers.Keep(id, false)
		r.values.dropAll(id, e.granted)
		_, remembered := r.stale[node.Birth]
		r.noteDeparture(id, node.Entity, remembered)
		e.slot = 0
		x := r.except(id)
		if x.op == spawnOp && r.Snap.Keys.Len()+r.Snap.Keys.Changed.Len() > 0 {
			r.LostUnacked = append(r.LostUnacked, at)
		}
		switch {
		case remembered:
			x.become(staleOp, r.Snap.Tick)
			x.regranted |= e.granted
		case !x.announced:
			r.freeID(id)
		case node.Alive:
			x.become(hiddenOp, r.Snap.Tick)
			x.birth = node.Birth
		default:
			x.become(destroyedOp, r.Snap.Tick)
		}
	}
}

func (r *Receiver) noteDeparture(id NetID, entity ecs.Entity, remembered bool) {
	schema := r.Snap.Schema
	if len(schema.Commands)+len(schema.Inputs)+len(schema.Events) == 0 {
		return
	}
	r.departed.add(departure{id: id, entity: entity, since: r.entries[id].since, until: r.Snap.Tick, remembered: remembered})
}

// keepRemembered marks the lost roots that the client keeps, with the pieces that it has.
func (r *Receiver) keepRemembered(scratch *Scratch) {
	for _, root := range r.viewer.Remembered {
		if r.stale == nil {
			r.stale = map[uint64]staleEntry{}
		}
		birth := r.Snap.Nodes[root].Birth
		kept := staleEntry{id: r.ids.Get(root), root: birth}
		scratch.slots = r.Snap.Tree.AppendChildren(scratch.slots[:0], root)
		for _, at := range scratch.slots {
			if id := r.ids.Get(at); id != 0 && r.entries[id].piece && r.entries[id].above == kept.id {
				kept.pieces = append(kept.pieces, r.Snap.Nodes[at].Birth)
				r.stale[r.Snap.Nodes[at].Birth] = staleEntry{id: id, root: birth}
			}
		}
		r.stale[birth] = kept
	}
}

// revive returns the id of a stale entity that is received again. The client may have missed that it went stale, so
// all its personal columns are settled anew.
func (r *Receiver) revive(birth uint64) (NetID, bool) {
	kept, found := r.stale[birth]
	if !found || kept.id == 0 {
		return 0, false
	}
	id, e := kept.id, &r.entries[kept.id]
	kept.id, r.stale[birth] = 0, staleEntry{pieces: kept.pieces, root: kept.root}
	x := r.except(id)
	x.regranted, x.regrantedAt, x.refsAt = x.regranted|e.granted, r.Snap.Tick, r.Snap.Tick
	e.granted, e.since = 0, r.Snap.Tick
	return id, true
}

// forget removes the stale objects whose places were seen without them, and the pieces that revived ones have lost.
func (r *Receiver) forget(gained []slot) {
	if len(r.stale) == 0 {
		return
	}
	for _, gone := range r.viewer.Forgotten {
		if gone.Destroyed {
			r.endStale(gone.Birth, destroyedOp)
		} else {
			r.endStale(gone.Birth, hiddenOp)
		}
	}
	for _, at := range gained {
		r.endStale(r.Snap.Nodes[at].Birth, hiddenOp)
	}
}

func (r *Receiver) endStale(birth uint64, why op) {
	kept := r.stale[birth]
	delete(r.stale, birth)
	if kept.id != 0 {
		x := r.except(kept.id)
		x.become(why, r.Snap.Tick)
		x.birth = birth
	}
	for _, piece := range kept.pieces {
		if r.stale[piece].root == birth {
			r.endStale(piece, why)
		}
	}
}
