package recording

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/visibility"
)

// View is what one player was allowed to know.
type View struct {
	Player ecs.PlayerID
	// InGame is false before they joined, and after they left.
	InGame bool
	Team   ecs.TeamID
	Pawn   Name
	// Holds has the slots that they receive, and Grants the bits of those slots' private columns that they do.
	Holds  dense.Bits
	Grants dense.Table[uint64]
	// Memories are by the birth of their roots.
	Memories map[uint64]Memory
	// FoundDestroyed are the births of those that ended in this tick with the news that the object was destroyed.
	FoundDestroyed []uint64
}

// writeViews appends a list of those of some players for whom there is news, or with key, of all that each has.
func (e *Encoder) writeViews(w *wire.Writer, width frame.IDWidth, players []*snapshot.Player, key bool) {
	roster := &e.Snap.Roster
	standings := key || e.Events.StandingsChanged() || len(roster.Joined) > 0
	var last ecs.PlayerID
	for _, p := range players {
		v, addressed := e.Viewers.Viewer(p), e.Events.AddressedTo(p)
		gained, lost, review := v.Gained, v.Lost, e.Audiences.Review(p)
		reviewed := review.Slots
		if key || review.All {
			e.slots = v.AppendHeld(e.slots[:0])
			reviewed = e.slots
		}
		if key {
			gained, lost, reviewed = e.slots, nil, nil
		}
		remembers := key || len(v.Remembered)+len(v.Forgotten) > 0 || v.DroppedMemories()
		if !standings && !remembers && len(gained)+len(lost)+len(reviewed)+len(addressed) == 0 {
			continue
		}
		w.Flag(true)
		w.Uint(uint64(p.ID - last))
		last = p.ID
		if e.memories != nil {
			e.forgetRevived(p.ID, v.Gained)
		}
		writeSlots(w, width, lost)
		writeSlots(w, width, gained)
		e.writeGrants(w, width, p, v, gained)
		e.writeGrants(w, width, p, v, reviewed)
		w.Flag(false)
		if w.Flag(standings || remembers || len(addressed) > 0) {
			e.writeSeldomNews(w, p, addressed)
			e.writeMemories(w, p.ID, v, key)
		}
	}
	w.Flag(false)
	for i := 0; i < len(roster.Left) && !key; i++ {
		w.Flag(true)
		w.Uint(uint64(roster.Left[i].ID))
		delete(e.memories, roster.Left[i].ID)
	}
	w.Flag(false)
}

func (e *Encoder) writeGrants(w *wire.Writer, width frame.IDWidth, p *snapshot.Player, v *visibility.Viewer, slots []snapshot.Slot) {
	for _, at := range slots {
		if e.private.Has(at) && v.Holds(at) {
			writeNextSlot(w, width, at)
			w.Bits(e.Audiences.Granted(p, at), uint(len(e.Snap.Schema.Personal)))
		}
	}
}

func (e *Encoder) writeSeldomNews(w *wire.Writer, p *snapshot.Player, addressed []int) {
	w.Uint(uint64(p.Team))
	NameOf(e.Snap.Nodes[e.Audiences.Pawns.Of(p)].Entity).write(w)
	for _, number := range addressed {
		w.Flag(true)
		w.Uint(uint64(number))
	}
	w.Flag(false)
}

func (s *State) readViews(r *wire.Reader, width frame.IDWidth, key bool) {
	s.View.FoundDestroyed = s.View.FoundDestroyed[:0]
	var player ecs.PlayerID
	for r.Flag() {
		player += ecs.PlayerID(r.Uint())
		var view *View // nil for any other player, whose news is passed over
		if player == s.View.Player {
			view = &s.View
		}
		if view != nil && key {
			*view = View{Player: player}
		}
		s.readHolds(r, width, view)
		if r.Flag() {
			s.readSeldomNews(r, view)
			s.readMemories(r, view)
		}
	}
	for r.Flag() {
		if ecs.PlayerID(r.Uint()) == s.View.Player {
			s.View = View{Player: s.View.Player}
		}
	}
}

func (s *State) readHolds(r *wire.Reader, width frame.IDWidth, view *View) {
	for r.Flag() {
		lost := width.ReadID(r)
		if view != nil {
			view.Holds.Remove(lost)
			view.Grants.Delete(lost)
		}
	}
	for r.Flag() {
		gained := width.ReadID(r)
		if view != nil {
			view.Holds.Add(gained)
			if entity := s.bySlot.Get(gained); entity != nil {
				delete(view.Memories, entity.Birth)
			}
		}
	}
	for r.Flag() {
		at, granted := width.ReadID(r), r.Bits(uint(len(s.Schema.Personal)))
		if view != nil && at != 0 {
			*view.Grants.Put(at) = granted
		}
	}
}

func (s *State) readSeldomNews(r *wire.Reader, view *View) {
	team, pawn := ecs.TeamID(r.Uint()), readName(r)
	if view != nil {
		view.InGame, view.Team, view.Pawn = true, team, pawn
	}
	for r.Flag() {
		number := r.Below(len(s.Events), "an event's number")
		if view != nil && r.OK() {
			s.Events[number].Addressed = true
		}
	}
}
