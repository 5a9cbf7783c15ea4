package replication

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
)

// A staleEntry is a remembered root or one of its pieces. It keeps its id, so it is the same entity when seen again.
type staleEntry struct {
	id     netID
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
		r.endDelay(id, at)
		r.ids.Delete(at)
		r.refs.referrers.Keep(id, false)
		r.values.dropAll(id, e.granted)
		_, remembered := r.stale[node.Birth]
		r.noteDeparture(id, node.Entity, remembered)
		if !remembered {
			r.noteParting(id, at)
		}
		if r.Snap.Keys.Len()+r.Snap.Keys.Changed.Len() > 0 && !r.isSpawnAcked(id) {
			r.LostUnacked = append(r.LostUnacked, at)
		}
		r.partial = slices.DeleteFunc(r.partial, func(root netID) bool { return root == id })
		switch {
		case remembered:
			r.end(id, frame.Stale)
		case e.owed&unannounced != 0:
			r.free(id)
		case node.Alive:
			r.end(id, frame.Hidden)
		default:
			r.end(id, frame.Destroyed)
		}
	}
}

func (r *Receiver) isSpawnAcked(id netID) bool {
	return r.isShown(id) && int32(r.entries[id].spawnedIn-uint32(r.Baseline())) <= 0
}

// end replaces all that is owed of an id with its fate.
func (r *Receiver) end(id netID, fate frame.Op) {
	e := &r.entries[id]
	e.slot, e.fate, e.owed = 0, fate, 0
	r.owe(id, fateNews)
}

func (r *Receiver) noteDeparture(id netID, entity ecs.Entity, remembered bool) {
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

// revive returns the id of a stale entity that is received again, or 0. The client may have missed that it went stale,
// so all its personal columns are settled anew.
func (r *Receiver) revive(birth uint64) (netID, newsFlags) {
	if len(r.stale) == 0 || r.stale[birth].id == 0 {
		return 0, 0
	}
	kept := r.stale[birth]
	r.stale[birth] = staleEntry{pieces: kept.pieces, root: kept.root}
	e := &r.entries[kept.id]
	r.news.changesOf(kept.id, r.Snap.Tick).whole |= e.granted
	e.granted, e.owed, e.fate = 0, 0, frame.Change
	return kept.id, revivalNews
}

// forget removes the stale objects whose places were seen without them, and the pieces that revived ones have lost.
func (r *Receiver) forget(gained []slot) {
	if len(r.stale) == 0 {
		return
	}
	for _, gone := range r.viewer.Forgotten {
		if gone.Destroyed {
			r.endStale(gone.Birth, frame.Destroyed)
		} else {
			r.endStale(gone.Birth, frame.Hidden)
		}
	}
	for _, at := range gained {
		r.endStale(r.Snap.Nodes[at].Birth, frame.Hidden)
	}
}

func (r *Receiver) endStale(birth uint64, why frame.Op) {
	kept := r.stale[birth]
	delete(r.stale, birth)
	if kept.id != 0 {
		r.end(kept.id, why)
	}
	for _, piece := range kept.pieces {
		if r.stale[piece].root == birth {
			r.endStale(piece, why)
		}
	}
}
