package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/frame"
)

func (r *Receiver) lose(lost []slot, scratch *Scratch) {
	if len(lost) == 0 {
		return
	}
	if len(r.viewer.Remembered) > 0 && r.stale == nil {
		r.stale = staleEntries{}
	}
	r.stale.keep(r, scratch)
	for _, at := range lost {
		id := r.ids.Get(at)
		if id == 0 {
			continue
		}
		node, e := &r.Snap.Nodes[at], &r.entries[id]
		r.Delivery.endDelay(id, at)
		r.ids.Delete(at)
		r.refs.referrers.Keep(id, false)
		r.values.dropAll(id, e.granted)
		_, remembered := r.stale[node.Birth]
		r.Names.noteDeparture(id, node.Entity, remembered)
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
