package mirror

import (
	"iter"
	"math/bits"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// LocalID is a client's own number for a NetID, given out when a frame first names it. The client's tables go by
// these, so that their memory follows the entities that came, however large the ids.
type LocalID = uint32

// State is what the server has said, whatever the world now holds.
type State struct {
	schema  *schema.Schema
	columns []column
	// foreign are the columns of another build that are not the client's own.
	foreign []*column
	remotes []remote             // by LocalID
	decoder delta.Decoder        // its Entities are by LocalID too
	locals  dense.Table[LocalID] // by NetID
	tree    dense.Forest
	refs    references
	unread  unreadValues
	// err is the first value that could not be converted or decoded.
	err error

	tick uint64
	// applied has a bit for each recent frame: the lowest for the newest.
	applied uint64
	idWidth frame.IDWidth
	frameNews
	// unshown may be able to enter the world with the next frame, though it has no link for them.
	unshown []LocalID
}

type remote struct {
	// jumpedIn is the last frame that told of a jump. age is how many ticks the lagging update in the frame agedIn spanned.
	jumpedIn, agedIn uint64
	age              uint8
	known            bool
	// partial is set for a root that must wait for more of its pieces.
	partial bool
	piece   bool
	// orphan is set when its parent's removal came before its own, or before its new link.
	orphan, stale bool
	keyed         bool
	leaving       frame.Op // while the frame that removes it is in hand
	net           frame.NetID
	key           ecs.Key
	// freedAt is the last frame that removed an entity with this id. No reference written by then means this one.
	freedAt uint64
	// spawnedIn is the last frame that gave an entity this id.
	spawnedIn    uint64
	teleportedAt uint64
	climb        uint64
}

// frameNews is what the frame in hand changed, beside the columns' own lists.
type frameNews struct {
	links    []newLink
	revived  []LocalID
	shown    []LocalID
	removals []removal
}

type newLink struct {
	id    LocalID
	above frame.NetID
}

type removal struct {
	id LocalID
	op frame.Op
}

func newState(s *schema.Schema) State {
	state := State{schema: s, columns: make([]column, len(s.Columns)), remotes: make([]remote, 1)}
	state.decoder.Entities = make([]delta.Entity, 1)
	for i, of := range s.Columns {
		state.columns[i] = newColumn(of, nil)
	}
	return state
}

// open starts a frame.
func (s *State) open(tick uint64) {
	s.tick, s.decoder.Tick, s.applied = tick, tick, s.applied<<(tick-s.tick)|1
	s.frameNews = frameNews{s.links[:0], s.revived[:0], s.shown[:0], s.removals[:0]}
	for i := range s.columns {
		s.columns[i].forgetChanges()
	}
}

// enrol returns the LocalID of an id that is not 0, which may be new.
func (s *State) enrol(net frame.NetID) LocalID {
	id := s.locals.Put(net)
	if *id == 0 {
		*id, s.remotes = LocalID(len(s.remotes)), append(s.remotes, remote{net: net})
		s.decoder.Entities = append(s.decoder.Entities, delta.Entity{})
	}
	return *id
}

// forget frees an id. Its children stay, as orphans.
func (s *State) forget(id LocalID) {
	for child := s.tree.FirstChild(id); child != 0; child = s.tree.FirstChild(id) {
		s.tree.SetParent(child, 0)
		s.remotes[child].orphan = true
	}
	s.tree.SetParent(id, 0)
	for i := range s.columns {
		s.columns[i].forget(id)
	}
	for _, c := range s.foreign {
		c.forget(id)
	}
	s.refs.referrers.Keep(id, false)
	s.remotes[id], s.decoder.Entities[id] = remote{net: s.remotes[id].net, freedAt: s.tick}, delta.Entity{}
}

// freeze makes an id stale, and drops what only some players may know of it.
func (s *State) freeze(id LocalID) {
	s.remotes[id].stale = true
	if !s.remotes[id].piece { // only a top is remembered, though its leaving its parent may have been put off
		s.tree.SetParent(id, 0)
		s.remotes[id].orphan = false
	}
	for i := range s.columns {
		if c := &s.columns[i]; c.Audience != schema.Everyone {
			c.drop(id)
		}
	}
	for _, c := range s.foreign {
		if c.Audience != schema.Everyone {
			c.forget(id)
		}
	}
}

// ReadID reads what Receiver.WriteID wrote in the frame in hand.
func (s *State) ReadID(r *wire.Reader) frame.NetID { return s.idWidth.ReadID(r) }

// Len bounds the ids.
func (s *State) Len() int { return len(s.remotes) }

// Has reports whether the server has sent a column of an id.
func (s *State) Has(id LocalID, column *schema.Column) bool { return s.columns[column.Index].has(id) }

// Words returns the words of a plain column, or nil.
func (s *State) Words(id LocalID, column *schema.Column) []uint64 {
	if c := &s.columns[column.Index]; c.plain.Rows.Has(id) {
		return c.words(id)
	}
	return nil
}

// Bytes returns the encoding of a stored value that an id has.
func (s *State) Bytes(id LocalID, column *schema.Column) []byte {
	return s.columns[column.Index].values.Get(id).newest().bytes
}

// IsLeaving reports whether the frame in hand removes an id.
func (s *State) IsLeaving(id LocalID) bool { return s.remotes[id].leaving != frame.Change }

// IsDestroyed reports whether it does so because the entity was despawned.
func (s *State) IsDestroyed(id LocalID) bool { return s.remotes[id].leaving == frame.Destroyed }

// IsStale reports whether an id is remembered, and no longer received.
func (s *State) IsStale(id LocalID) bool { return s.remotes[id].stale }

// TeleportedAt is the last tick at which an id is known to have jumped.
func (s *State) TeleportedAt(id LocalID) uint64 { return s.remotes[id].teleportedAt }

// Glide returns for how many ticks an entity has been on its way to its state in this frame, or 0 if it jumped there.
// age leaves out the frames that never came.
func (s *State) Glide(id LocalID) (took, age uint8) {
	r := &s.remotes[id]
	if r.jumpedIn == s.tick {
		return 0, 0
	}
	age = 1
	if r.agedIn == s.tick {
		age = r.age
	}
	return min(age+uint8(bits.TrailingZeros64(s.applied>>age)), frame.MaxGlide), age
}

// Placed visits, between Show and Announce, the ids that the player did not receive before this frame.
func (s *State) Placed() iter.Seq[LocalID] {
	return func(yield func(LocalID) bool) {
		for _, ids := range [...][]LocalID{s.shown, s.revived} {
			for _, id := range ids {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// Touched lists, between Show and Announce, the ids that were in the world before, and whose column this frame took
// away or changed.
func (s *State) Touched(column *schema.Column) [2][]LocalID {
	c := &s.columns[column.Index]
	return [2][]LocalID{c.cleared, c.plain.Changed}
}
