// Package playback shows a recording to clients. It copies one view of it into a snapshot of its own, from which the
// server's own code then makes frames, or a new recording. So all that it sends has passed through that one copy.
package playback

import (
	"cmp"
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/recording"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/systems/visibility"
)

// A stage is a snapshot with only what one view holds or remembers. Its slots, entities and births depend on nothing else.
type stage struct {
	recording.Source
	viewer *visibility.Viewer
	// world only gives out entities.
	world *ecs.World
	// player is nil if those who watch have no team or pawn.
	player *snapshot.Player
	pawn   snapshot.Slot

	copies []*replica
	byName map[recording.Name]*replica
	cohort snapshot.Cohort
	// hidden were lost in the last tick. They lived through it, so that no client was told that they were destroyed.
	hidden []*replica
	gained []*recording.Entity
	refs   []ecs.Entity
}

// A replica is a recorded entity on the stage.
type replica struct {
	original *recording.Entity
	entity   ecs.Entity
	slot     snapshot.Slot
	// shownAt is the stage's last tick that held it, and copiedAt the recording's tick that it has.
	shownAt, copiedAt uint64
	granted           uint64
	// memory is the root of the object, while that is stale.
	memory *replica
	// refers is set if it has references, whose targets may come and go while it stays the same.
	refers bool
}

// newStage makes one for a single player, who is in its roster from the first tick.
func newStage(s *schema.Schema, player ecs.PlayerID) *stage {
	snap, viewers := snapshot.New(s, ecs.ScopeEveryone, nil), &visibility.System{}
	audiences := audience.Granting(snap)
	st := stageOn(recording.Source{Snap: snap, Viewers: viewers, Audiences: audiences, Events: events.New(nil, snap, viewers, &audiences.Pawns)}, new(arche.NewWorld()))
	snap.Roster.Enrol(player)
	snap.Roster.Apply()
	st.player = snap.Roster.Find(player)
	viewers.Seat(st.player, st.viewer)
	return st
}

func stageOn(source recording.Source, world *ecs.World) *stage {
	return &stage{Source: source, viewer: &visibility.Viewer{}, world: world, byName: map[recording.Name]*replica{}}
}

// show commits a tick of the stage, which is later than the last.
func (st *stage) show(tick uint64, sc *scene) {
	if st.player != nil {
		st.Snap.Roster.SetTeam(st.player.ID, sc.team)
	}
	st.Snap.Advance(tick)
	for _, p := range st.Snap.Roster.Joined {
		st.Viewers.Seat(p, st.viewer)
	}
	v := st.viewer
	v.Gained, v.Lost, v.Remembered, v.Forgotten = v.Gained[:0], v.Lost[:0], v.Remembered[:0], v.Forgotten[:0]
	for _, r := range st.hidden {
		st.kill(r)
	}
	st.hidden = st.hidden[:0]

	st.gain(sc.held)
	st.loseOthers(sc)
	for _, r := range st.copies {
		if r.shownAt == tick {
			st.update(r, sc)
		}
	}
	st.showPawn(sc.pawn)
	st.showEvents(sc.events)
	for _, change := range st.Snap.Private {
		st.Snap.Notable.Add(change.Slot) // no audience asks for a review here
	}
	st.Snap.BreakCycles(func(snapshot.Slot) {}) // only a damaged recording has any
	st.Snap.Settle()
	v.Settle()
	st.Audiences.Pawns.Commit()
	st.Events.Commit()
	st.dropEnded()
}

// gain marks all that are held, and takes in those that were not, oldest first.
func (st *stage) gain(held []*recording.Entity) {
	tick := st.Snap.Tick
	st.gained = st.gained[:0]
	for _, original := range held {
		if r := st.byName[original.Name]; r != nil && r.memory == nil {
			r.hold(original, tick)
		} else {
			st.gained = append(st.gained, original)
		}
	}
	slices.SortFunc(st.gained, func(a, b *recording.Entity) int { return cmp.Compare(a.Birth, b.Birth) })
	for _, original := range st.gained {
		r := st.byName[original.Name]
		if r == nil {
			r = &replica{entity: st.world.NewEntity()}
			r.slot = st.Snap.Add(r.entity, &st.cohort)
			st.byName[original.Name], st.copies = r, append(st.copies, r)
		}
		if r.shownAt != tick {
			r.hold(original, tick)
			r.memory, r.copiedAt, st.viewer.Gained = nil, 0, append(st.viewer.Gained, r.slot)
		}
	}
}

func (r *replica) hold(original *recording.Entity, tick uint64) {
	if r.original != original { // a seek has read it anew
		r.original, r.copiedAt = original, 0
	}
	r.shownAt = tick
}

// held returns nil for an entity that this tick does not hold.
func (st *stage) held(name recording.Name) *replica {
	if r := st.byName[name]; r != nil && r.shownAt == st.Snap.Tick {
		return r
	}
	return nil
}

// loseOthers deals with all that are not held: they are lost now, or were stale before.
func (st *stage) loseOthers(sc *scene) {
	v := st.viewer
	var ended []*replica
	for _, r := range st.copies {
		switch {
		case r.shownAt == st.Snap.Tick:
		case r.memory == nil:
			v.Lost = append(v.Lost, r.slot)
			st.lose(r, sc)
		case r.memory.shownAt == st.Snap.Tick: // its root is back without it
			ended = append(ended, r)
		case sc.memories[r.memory.original.Birth] == nil:
			if r.memory == r {
				destroyed := slices.Contains(sc.foundDestroyed, r.original.Birth)
				v.Forgotten = append(v.Forgotten, visibility.Forgotten{Birth: st.Snap.Nodes[r.slot].Birth, Destroyed: destroyed})
			}
			ended = append(ended, r)
		}
	}
	for _, r := range ended {
		st.kill(r)
	}
}

func (st *stage) lose(r *replica, sc *scene) {
	if r.original.Dead {
		st.kill(r)
		return
	}
	r.memory = st.memoryOf(r, sc)
	switch r.memory {
	case r:
		st.viewer.Remembered = append(st.viewer.Remembered, r.slot)
		st.Snap.SetLink(r.slot, snapshot.Link{})
	case nil:
		st.Snap.SetLink(r.slot, snapshot.Link{})
		st.hidden = append(st.hidden, r)
	}
}

// memoryOf returns the root with which a lost entity is remembered, or nil.
func (st *stage) memoryOf(r *replica, sc *scene) *replica {
	if sc.memories[r.original.Birth] != nil {
		return r
	}
	link, root := st.Snap.Link(r.slot), st.byName[r.original.Above]
	if root == nil || !link.Piece || link.Above != root.slot || root.shownAt != r.shownAt {
		return nil
	}
	if slices.ContainsFunc(sc.memories[root.original.Birth], func(piece *recording.Entity) bool { return piece.Name == r.original.Name }) {
		return root
	}
	return nil
}

func (st *stage) kill(r *replica) {
	for child := st.Snap.Tree.FirstChild(r.slot); child != 0; child = st.Snap.Tree.FirstChild(r.slot) {
		st.Snap.SetLink(child, snapshot.Link{})
	}
	st.Snap.SetLink(r.slot, snapshot.Link{})
	st.Snap.Kill(r.slot)
	st.world.RemoveEntity(r.entity)
}

// dropEnded forgets the names of all that were lost and are not remembered. One that comes back is a new entity.
func (st *stage) dropEnded() {
	st.copies = slices.DeleteFunc(st.copies, func(r *replica) bool {
		ended := !st.Snap.Nodes[r.slot].Alive || r.shownAt != st.Snap.Tick && r.memory == nil
		if ended {
			delete(st.byName, r.original.Name)
		}
		return ended
	})
}

// update copies an entity, with only the granted columns, and only the references to others that are held.
func (st *stage) update(r *replica, sc *scene) {
	snap, original, granted := st.Snap, r.original, sc.granted(r.original)
	if original.ChangedAt <= r.copiedAt && r.copiedAt != 0 && granted == r.granted && !r.refers {
		return
	}
	if r.copiedAt != 0 && original.TeleportedAt > r.copiedAt {
		snap.Teleport(r.slot)
	}
	r.copiedAt, r.granted, r.refers = sc.tick, granted, false
	node := &snap.Nodes[r.slot]
	if had := node.Shape; had != original.Shape {
		for rank := range had.All() {
			if !original.Shape.Has(rank) {
				snap.Remove(snap.Public[rank], r.slot)
			}
		}
	}
	for i := range original.Public {
		st.copyPart(r, &original.Public[i])
	}
	gone := node.Personal
	for i := range original.Personal {
		if bit := snap.Columns[original.Personal[i].Column].Bit; granted&bit != 0 {
			st.copyPart(r, &original.Personal[i])
			gone &^= bit
		}
	}
	for bit := range dense.Ones(gone) {
		snap.Remove(snap.PersonalColumn(bit), r.slot)
	}
	var link snapshot.Link
	if above := st.held(original.Above); above != nil {
		link = snapshot.Link{Above: above.slot, Piece: original.Piece}
	}
	snap.SetLink(r.slot, link)
	if sc.mayRemember {
		snap.Remembered.Set(r.slot, &ecs.Remembered{})
	}
}

func (st *stage) copyPart(r *replica, part *recording.Part) {
	column := &st.Snap.Columns[part.Column]
	if part.Value != nil {
		r.refers = r.refers || len(part.Value.Refs) > 0
		st.Snap.SetValue(column, r.slot, new(encode(part.Value, st.heldEntity)))
		return
	}
	st.refs = st.refs[:0]
	for _, name := range part.Refs {
		r.refers, st.refs = r.refers || name != 0, append(st.refs, st.heldEntity(name))
	}
	st.Snap.SetWords(column, r.slot, part.Words(), st.refs)
}

// encode lists only the references that name an entity, as the codec does. A recording stores that list, so an empty one
// in it would tell that something hidden was named.
func encode(value *recording.Value, entityOf func(recording.Name) ecs.Entity) codec.Encoded {
	encoded := codec.Encoded{Bytes: value.Bytes}
	for _, ref := range value.Refs {
		if target := entityOf(ref.Target); !target.IsZero() {
			encoded.Refs = append(encoded.Refs, codec.Ref{At: ref.At, Entity: target})
		}
	}
	return encoded
}

func (st *stage) heldEntity(name recording.Name) ecs.Entity {
	if r := st.held(name); r != nil {
		return r.entity
	}
	return ecs.Entity{}
}

// knownEntity is heldEntity for an event, which may also name one that is destroyed in this tick.
func (st *stage) knownEntity(name recording.Name) ecs.Entity {
	if r := st.byName[name]; r != nil && r.memory == nil && (r.shownAt == st.Snap.Tick || r.original.Dead) {
		return r.entity
	}
	return ecs.Entity{}
}

func (st *stage) showPawn(name recording.Name) {
	var slot snapshot.Slot
	if r := st.held(name); r != nil && st.player != nil {
		slot = r.slot
	}
	if st.pawn != 0 && st.pawn != slot {
		st.Snap.Pawns.Set(st.pawn, nil)
	}
	if slot != 0 {
		st.Snap.Pawns.Set(slot, &ecs.Pawn{Player: st.player.ID})
	}
	st.pawn = slot
}

func (st *stage) showEvents(heard []*recording.Event) {
	isUnknown := func(name recording.Name) bool { return st.knownEntity(name).IsZero() }
	for _, event := range heard {
		if !slices.ContainsFunc(event.Involved, isUnknown) {
			st.Events.Replay(st.Snap.Schema.Events[event.Kind.Index], encode(event.Value, st.knownEntity))
		}
	}
}
