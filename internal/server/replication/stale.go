package replication

import "github.com/sightline/sightline/internal/frame"

// A staleEntry is a remembered root or one of its pieces. It keeps its id, so it is the same entity when seen again.
type staleEntry struct {
	id     netID
	pieces []uint64 // by birth, for a root
	root   uint64
}

// staleEntries are by birth.
type staleEntries map[uint64]staleEntry

// keep marks the lost roots that the client keeps, with the pieces that it has.
func (s staleEntries) keep(r *Receiver, scratch *Scratch) {
	for _, root := range r.viewer.Remembered {
		birth := r.Snap.Nodes[root].Birth
		kept := staleEntry{id: r.ids.Get(root), root: birth}
		scratch.slots = r.Snap.Tree.AppendChildren(scratch.slots[:0], root)
		for _, at := range scratch.slots {
			if id := r.ids.Get(at); id != 0 && r.entries[id].piece && r.entries[id].above == kept.id {
				kept.pieces = append(kept.pieces, r.Snap.Nodes[at].Birth)
				s[r.Snap.Nodes[at].Birth] = staleEntry{id: id, root: birth}
			}
		}
		s[birth] = kept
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
