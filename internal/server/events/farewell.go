package events

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/wire"
)

// WriteLast appends, for a player who is being removed, the reliable events that no frame will now bring: those that
// are not acked, and those emitted to the player since the last commit. It reports whether there are any.
// r is nil for a client that has been sent nothing.
func (o *Outbox) WriteLast(w *wire.Writer, es *Events, player ecs.PlayerID, r *replication.Receiver) (some bool) {
	w.Uint(o.acked)
	names := o.names
	for _, q := range o.queue {
		own := names[:q.nameCount()]
		names, own = names[len(own):], own[len(q.to.Involved):]
		if q.reliable() {
			some = o.writeLast(w, q, func(ecs.Entity) (id frame.NetID) {
				id, _ = r.Names.Address(own[0])
				own = own[1:]
				return id
			}) || some
		}
	}
	for _, e := range es.emitted {
		// The player receives nothing at the coming commit, so every reference is empty.
		if e.reliable() && es.names(&e.to, player) && w.Len()/8 < message.MaxLastEvents-2*message.MaxEventSize {
			some = o.writeLast(w, queued{event: e}, func(ecs.Entity) frame.NetID { return 0 }) || some
		}
	}
	w.Flag(false)
	return some
}

// names reports whether an event is for a player whatever the commit finds.
func (es *Events) names(to *Address, player ecs.PlayerID) bool {
	return to.Everyone || to.Player == player || to.Team != 0 && to.Team == es.snap.Roster.WantedTeam(player)
}

// writeLast only holds the place of an event that is withdrawn, or built in and so of no more use.
func (o *Outbox) writeLast(w *wire.Writer, q queued, idOf func(ecs.Entity) frame.NetID) (written bool) {
	w.Flag(true)
	if !w.Flag(q.kind != nil && !q.withdrawn) {
		return false
	}
	if w.Flag(q.Stamp != 0) {
		w.Bits(q.Stamp, 64)
	}
	w.Uint(uint64(q.kind.Index))
	o.bytes = q.AppendFor(o.bytes[:0], idOf)
	w.Blob(o.bytes)
	return true
}
