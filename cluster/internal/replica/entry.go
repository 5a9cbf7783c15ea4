package replica

import (
	"encoding/binary"
	"slices"

	"github.com/sightline/sightline/ecs"
)

// Record is an entity as it passes between nodes.
type Record struct {
	// ID is the same on every node, is never used again, and orders entities by birth.
	ID uint64
	// Epoch rises with each change of authority, so that what a former one says can be told apart.
	Epoch  uint64
	Region uint16
	Parts  []Part // by ascending kind
}

// Part is one value.
type Part struct {
	Kind  uint16
	Bytes []byte
}

func (r *Record) find(kind uint16) (int, bool) {
	at := 0
	for at < len(r.Parts) && r.Parts[at].Kind < kind {
		at++
	}
	return at, at < len(r.Parts) && r.Parts[at].Kind == kind
}

func (r *Record) part(kind uint16) ([]byte, bool) {
	if at, found := r.find(kind); found {
		return r.Parts[at].Bytes, true
	}
	return nil, false
}

// put copies data.
func (r *Record) put(kind uint16, data []byte) {
	at, found := r.find(kind)
	if !found {
		r.Parts = slices.Insert(r.Parts, at, Part{Kind: kind})
	}
	r.Parts[at].Bytes = append(r.Parts[at].Bytes[:0], data...)
}

func (r *Record) remove(kind uint16) bool {
	at, found := r.find(kind)
	if found {
		r.Parts = slices.Delete(r.Parts, at, at+1)
	}
	return found
}

// above returns the id of the entity's root if it is a piece, and else that of its parent, or 0.
func (r *Record) above() (id uint64, piece bool) {
	for _, kind := range [...]uint16{pieceKind, parentKind} {
		if data, _ := r.part(kind); len(data) == 8 && binary.LittleEndian.Uint64(data) != 0 {
			return binary.LittleEndian.Uint64(data), kind == pieceKind
		}
	}
	return 0, false
}

// player returns the one whom a part starts with.
func (r *Record) player(kind uint16) ecs.PlayerID {
	if data, _ := r.part(kind); len(data) >= 4 {
		return ecs.PlayerID(binary.LittleEndian.Uint32(data))
	}
	return 0
}

// Players returns the entity's own owner, whose pawn it is, and who predicted it. Each may be 0.
func (r *Record) Players() [3]ecs.PlayerID {
	return [...]ecs.PlayerID{r.player(ownerKind), r.player(pawnKind), r.player(keyKind)}
}

// Entry is what a node knows of one entity. Unless it is Shown, its Entity has no components, and only keeps a place
// for references.
type Entry struct {
	Record
	Entity ecs.Entity
	// Own is set on the authority. Any other that is Shown is a copy.
	Own, Shown bool
	// Seeing is set on a gateway while the entity's sight matters to its players.
	Seeing bool
	Policy Policy

	// For a copy: the node that sends it, or 0 and the tick at which it is given up.
	source, expiresAt   uint64
	recorded, inTransit bool
	confirmed, visiting bool
	dead                bool
	referencedIn        uint64

	// For the authority.
	changes                  []change
	unknown                  error // names a component that cannot go with it
	deliveries               []delivery
	policyChanged            bool
	queued, moved, readdress bool
	// Misplaced is set for one that was populated outside its region, which has no border to flap across.
	Misplaced bool
	// Cover is for the worker to remember which regions the entity's place touched.
	Cover [2][4]int16
}

// Set is some entries, in no order.
type Set map[*Entry]struct{}

// Keep adds an entry if wanted, and removes it if not.
func (s Set) Keep(e *Entry, wanted bool) {
	if wanted {
		s[e] = struct{}{}
	} else {
		delete(s, e)
	}
}
