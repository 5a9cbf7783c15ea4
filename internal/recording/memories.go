package recording

import (
	"maps"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/visibility"
)

// A Memory is a remembered root, and then its pieces, as a player last received them. It has no references.
type Memory []*Entity

// memorizer keeps what only clients otherwise have: the frozen state of what they remember. A seek needs it.
type memorizer struct {
	// standing has each Remembered root and piece as of the last tick, for those who lose it in this one.
	standing dense.Table[*standing]
	memories map[ecs.PlayerID]map[uint64]frozen
	lost     dense.Set
}

type standing struct {
	wire.Writer
	tick uint64 // the last at which it was right
}

// frozen is a Memory as it is written.
type frozen struct {
	bytes []byte
	bits  int
}

func nameless(ecs.Entity) Name { return 0 }

func (e *Encoder) refreshStanding() {
	tree := &e.Snap.Tree
	for root := range e.Snap.Remembered.All() {
		e.restand(root)
		for at := tree.FirstChild(root); at != 0; at = tree.NextSibling(at) {
			if e.Snap.Nodes[at].Piece {
				e.restand(at)
			}
		}
	}
}

func (e *Encoder) restand(at snapshot.Slot) {
	kept, tick := e.standing.Put(at), e.Snap.Tick
	if *kept == nil {
		*kept = &standing{}
	}
	s := *kept
	if s.Len() == 0 || s.tick+1 < tick || e.Snap.Records.Changed.Has(at) || e.Snap.Notable.Has(at) {
		s.Rewind(0)
		e.writeIdentity(&s.Writer, at)
		e.writePublic(&s.Writer, at, false)
		e.writeRest(&s.Writer, at, e.Snap.Nodes[at].Personal&e.open, nil, nameless)
	}
	s.tick = tick
}

// freeze makes the memory of a root, with those of its pieces that are in e.lost.
func (e *Encoder) freeze(root snapshot.Slot) frozen {
	var w wire.Writer
	for _, at := range e.Snap.Tree.AppendChildren([]snapshot.Slot{root}, root) {
		if s := e.standing.Get(at); s != nil && s.tick == e.last && (at == root || e.Snap.Nodes[at].Piece && e.lost.Has(at)) {
			w.Flag(true)
			w.Raw(s.Bytes(), s.Len())
		} else if at == root {
			break
		}
	}
	w.Flag(false)
	return frozen{w.Bytes(), w.Len()}
}

// writeMemories appends a list of those that began, a list of those that ended, and whether they then all did.
func (e *Encoder) writeMemories(w *wire.Writer, player ecs.PlayerID, v *visibility.Viewer, key bool) {
	if key {
		for _, birth := range slices.Sorted(maps.Keys(e.memories[player])) {
			e.memories[player][birth].write(w)
		}
		w.Put(0, 3)
		return
	}
	e.writeRemembered(w, player, v)
	for _, gone := range v.Forgotten {
		w.Flag(true)
		w.Uint(gone.Birth)
		w.Flag(gone.Destroyed)
		delete(e.memories[player], gone.Birth)
	}
	w.Flag(false)
	if w.Flag(v.DroppedMemories()) {
		delete(e.memories, player)
	}
}

func (f frozen) write(w *wire.Writer) {
	w.Flag(true)
	w.Raw(f.bytes, f.bits)
}

func (e *Encoder) writeRemembered(w *wire.Writer, player ecs.PlayerID, v *visibility.Viewer) {
	defer w.Flag(false)
	if len(v.Remembered) == 0 {
		return
	}
	if e.memories == nil {
		e.memories = map[ecs.PlayerID]map[uint64]frozen{}
	}
	if e.memories[player] == nil {
		e.memories[player] = map[uint64]frozen{}
	}
	e.lost.Clear()
	for _, at := range v.Lost {
		e.lost.Add(at)
	}
	for _, root := range v.Remembered {
		memory := e.freeze(root)
		memory.write(w)
		e.memories[player][e.Snap.Nodes[root].Birth] = memory
	}
}

// forgetRevived ends the memories of what a player receives again.
func (e *Encoder) forgetRevived(player ecs.PlayerID, gained []snapshot.Slot) {
	for i := 0; i < len(gained) && len(e.memories[player]) > 0; i++ {
		delete(e.memories[player], e.Snap.Nodes[gained[i]].Birth)
	}
}

func (s *State) readMemories(r *wire.Reader, view *View) {
	for r.Flag() {
		var memory Memory
		for r.Flag() {
			entity := readIdentity(r)
			s.readPublic(r, entity)
			s.readRest(r, entity)
			if len(memory) > 0 {
				entity.Above = memory[0].Name
			}
			entity.Piece, memory = len(memory) > 0, append(memory, entity)
		}
		if view != nil && len(memory) > 0 {
			view.remember(memory)
		}
	}
	for r.Flag() {
		birth, destroyed := r.Uint(), r.Flag()
		if view != nil {
			view.forget(birth, destroyed)
		}
	}
	droppedAll := r.Flag()
	if droppedAll && view != nil {
		view.Memories = nil
	}
}

func (v *View) remember(memory Memory) {
	if v.Memories == nil {
		v.Memories = map[uint64]Memory{}
	}
	v.Memories[memory[0].Birth] = memory
}

func (v *View) forget(birth uint64, destroyed bool) {
	delete(v.Memories, birth)
	if destroyed {
		v.FoundDestroyed = append(v.FoundDestroyed, birth)
	}
}
