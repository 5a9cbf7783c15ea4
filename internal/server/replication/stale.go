package replication

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
)

// A staleEntry is a remembered root or one of its pieces. It keeps its id, so it is the same entity when seen again.
type staleEntry struct {
	id     netID
	entity ecs.Entity
	pieces []uint64 // by birth, for a root
	root   uint64
}

// staleEntries are by birth.
type staleEntries map[uint64]staleEntry

// keep marks the lost roots that the client keeps, with the pieces that it has.
func (s staleEntries) keep(r *Receiver, scratch *Scratch) {
	for _, root := range r.viewer.Remembered {
		birth := r.Snap.Nodes[root].Birth
		kept := staleEntry{id: r.ids.Get(root), entity: r.Snap.Nodes[root].Entity, root: birth}
		if !r.wasSent(kept.id) {
			r.viewer.DropMemory(birth, kept.entity)
			continue
		}
		scratch.slots = r.Snap.Tree.AppendChildren(scratch.slots[:0], root)
		for _, at := range scratch.slots {
			switch id, node := r.ids.Get(at), &r.Snap.Nodes[at]; {
			case id == 0 || !r.entries[id].piece || r.entries[id].above != kept.id:
			case r.wasSent(id):
				kept.pieces = append(kept.pieces, node.Birth)
				s[node.Birth] = staleEntry{id: id, entity: node.Entity, root: birth}
			default:
				r.viewer.DropMemory(birth, node.Entity)
			}
		}
		s[birth] = kept
	}
}

// wasSent reports whether the client has some copy of an id, if no frame is lost.
func (r *Receiver) wasSent(id netID) bool { return id != 0 && (r.revived.Has(id) || r.isShown(id)) }

// dropUnacked comes before a restart. What the player no longer receives is never sent again, so the client may never have
// a stale entity whose spawn it has not acked. Both sides then forget it.
func (s staleEntries) dropUnacked(r *Receiver) {
	var unacked dense.Bits
	for i := 0; i < r.news.journal.Len() && len(s) > 0; i++ {
		sent := r.news.journal.At(i)
		if sent.news&(spawnNews|wholeNews) != 0 && r.entries[sent.id].fate == frame.Stale && !r.revived.Has(sent.id) {
			unacked.Add(sent.id)
		}
	}
	if len(unacked) == 0 {
		return
	}
	for birth, kept := range s {
		if unacked.Has(kept.id) {
			r.viewer.DropMemory(kept.root, kept.entity)
			s.end(r, birth, frame.Hidden)
		}
	}
}

// revive returns the id of a stale entity that is received again, or 0. The client may have missed that it went stale,
// so all its personal columns are settled anew.
func (s staleEntries) revive(r *Receiver, birth uint64) (netID, newsFlags) {
	if len(s) == 0 || s[birth].id == 0 {
		return 0, 0
	}
	kept := s[birth]
	s[birth] = staleEntry{pieces: kept.pieces, root: kept.root}
	e := &r.entries[kept.id]
	if r.isSpawnAcked(kept.id) {
		r.revived.Add(kept.id)
	}
	r.news.changesOf(kept.id, r.Snap.Tick).whole |= e.granted
	e.granted, e.owed, e.fate = 0, 0, frame.Change
	return kept.id, revivalNews
}

// forget removes the stale objects whose places were seen without them, and the pieces that revived ones have lost.
func (s staleEntries) forget(r *Receiver, gained []slot) {
	if len(s) == 0 {
		return
	}
	for _, gone := range r.viewer.Forgotten {
		if gone.Destroyed {
			s.end(r, gone.Birth, frame.Destroyed)
		} else {
			s.end(r, gone.Birth, frame.Hidden)
		}
	}
	for _, at := range gained {
		s.end(r, r.Snap.Nodes[at].Birth, frame.Hidden)
	}
}

func (s staleEntries) end(r *Receiver, birth uint64, why frame.Op) {
	kept := s[birth]
	delete(s, birth)
	if kept.id != 0 {
		r.end(kept.id, why)
	}
	for _, piece := range kept.pieces {
		if s[piece].root == birth {
			s.end(r, piece, why)
		}
	}
}
