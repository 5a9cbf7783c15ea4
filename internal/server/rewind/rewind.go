// Package rewind lets a server read components as a player drew them. It keeps the world's recent past once, and each
// player's receiver knows which ticks of it that player was sent.
package rewind

import (
	"cmp"
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/snapshot"
)

// Rewinder exists only on a server with lag compensation.
type Rewinder struct {
	snap      *snapshot.Snapshot
	space     *blend.Space
	lookBack  uint64
	histories []*history // by column index, or nil
	slots     []origin
	breaks    []breaks // a ring, by tick
	// standIns are the players for whom the server has made an input since the last commit.
	standIns map[ecs.PlayerID]struct{}
}

type origin struct {
	bornAt uint64
	above  ecs.Entity
}

// breaks are what one commit did that nothing glides across.
type breaks struct {
	tick       uint64
	teleported dense.Table[struct{}]
	wasAbove   dense.Table[ecs.Entity]
}

// Depth is how many ticks are kept for a look back of so many. What a player drew may come from an older update.
func Depth(lookBack int) uint64 { return uint64(lookBack) + 2*frame.MaxGlide + 4 }

// New keeps the position, and the columns that the schema marks.
func New(snap *snapshot.Snapshot, lookBack int) *Rewinder {
	rw := &Rewinder{
		snap: snap, space: blend.NewSpace(snap.Schema), lookBack: uint64(lookBack), histories: make([]*history, len(snap.Columns)),
		breaks: make([]breaks, Depth(lookBack)), standIns: map[ecs.PlayerID]struct{}{},
	}
	for i := range snap.Columns {
		if column := &snap.Columns[i]; snap.Schema.IsCompensated(column.Column) {
			rw.histories[i] = newHistory(snap, column, Depth(lookBack))
		}
	}
	return rw
}

// Commit records the snapshot's changes.
func (rw *Rewinder) Commit() {
	snap := rw.snap
	b := &rw.breaks[snap.Tick%uint64(len(rw.breaks))]
	b.tick = snap.Tick
	b.teleported.Clear()
	b.wasAbove.Clear()
	for _, at := range snap.Teleported {
		b.teleported.Put(at)
	}
	for _, at := range snap.Restructured.Keys() {
		o, above := dense.Reach(&rw.slots, at), snap.Nodes[snap.Tree.Parent(at)].Entity
		if snap.Nodes[at].Newborn {
			o.bornAt = snap.Tick
		} else if o.above != above {
			*b.wasAbove.Put(at) = o.above
		}
		o.above = above
	}
	for _, h := range rw.histories {
		if h != nil {
			h.commit()
		}
	}
	clear(rw.standIns)
}

// StandIn says that the server plays for a player in the coming tick, and so sees no frames.
func (rw *Rewinder) StandIn(player ecs.PlayerID) { rw.standIns[player] = struct{}{} }

// View is one entity as a player drew it: a share of the way between its states at two ticks.
type View struct {
	slot     snapshot.Slot
	from, to uint64
	share    float64
	// farthest is the longest move that glides.
	farthest float64
}

func (rw *Rewinder) clamp(tick float64) float64 {
	now := float64(rw.snap.Tick)
	if math.IsNaN(tick) {
		return now
	}
	return max(min(tick, now), now-float64(rw.lookBack), 0)
}

// HasFrames reports whether a player, whose receiver may be nil, acts on frames that this server sent.
func (rw *Rewinder) HasFrames(player ecs.PlayerID, r *replication.Receiver) bool {
	if r == nil {
		return false
	}
	_, standsIn := rw.standIns[player]
	_, byInput := r.Delivery.Claimed()
	return byInput || !standsIn
}

// Drawn returns a living entity as a receiver's client drew it at a tick, if it did.
func (rw *Rewinder) Drawn(r *replication.Receiver, e ecs.Entity, tick float64) (View, bool) {
	tick = rw.clamp(tick)
	at, whole := rw.snap.SlotOf(e), uint64(tick)
	if at == 0 {
		return View{}, false
	}
	from, held := r.Delivery.HeldAt(e, whole)
	claimed, _ := r.Delivery.Claimed()
	last := min(max(claimed, uint64(math.Ceil(tick))), whole+frame.MaxGlide, rw.snap.Tick)
	for next := whole + 1; held && next <= last; next++ {
		asOf, stillHeld := r.Delivery.HeldAt(e, next)
		if !stillHeld && r.Delivery.PartedIn(e, next) {
			asOf = next - 1
		} else if !stillHeld {
			break
		} else if asOf != next {
			continue
		}
		if !rw.receivedThroughout(r, e, from, asOf) { // it left and came back in frames that were lost
			break
		}
		took, speed := r.Delivery.GlideTo(e, next), cmp.Or(float64(r.TeleportSpeed()), blend.DefaultTeleportSpeed)
		return rw.unlessBroken(View{at, from, asOf, blend.Share(tick, next, took), speed * float64(took)}), true
	}
	return View{slot: at, from: from, to: from}, held
}

func (rw *Rewinder) receivedThroughout(r *replication.Receiver, e ecs.Entity, from, to uint64) bool {
	for tick := max(from, to-min(to, uint64(len(rw.breaks)))); tick < to; tick++ {
		if !r.Names.Received(e, tick) {
			return false
		}
	}
	return true
}

// Everything returns a living entity as a client would draw it that was sent every tick.
func (rw *Rewinder) Everything(e ecs.Entity, tick float64) (View, bool) {
	at := rw.snap.SlotOf(e)
	if at == 0 {
		return View{}, false
	}
	tick = max(rw.clamp(tick), float64(rw.slots[at].bornAt))
	from := uint64(tick)
	return rw.unlessBroken(View{at, from, min(from+1, rw.snap.Tick), blend.Share(tick, from+1, 1), blend.DefaultTeleportSpeed}), true
}

// unlessBroken keeps a view from gliding across a teleport or a change of parent.
func (rw *Rewinder) unlessBroken(v View) View {
	if rw.teleported(v.slot, v.from, v.to) || rw.aboveAt(v.slot, v.from) != rw.aboveAt(v.slot, v.to) {
		v.to, v.share = v.from, 0
	}
	return v
}

func (rw *Rewinder) teleported(at snapshot.Slot, after, upTo uint64) bool {
	for i := range rw.breaks {
		if b := &rw.breaks[i]; after < b.tick && b.tick <= upTo && b.teleported.Find(at) != nil {
			return true
		}
	}
	return false
}

func (rw *Rewinder) aboveAt(at snapshot.Slot, tick uint64) ecs.Entity {
	above, depth := rw.slots[at].above, uint64(len(rw.breaks))
	for later := rw.snap.Tick; later > tick && later+depth > rw.snap.Tick; later-- {
		if b := &rw.breaks[later%depth]; b.tick == later && b.wasAbove.Find(at) != nil {
			above = b.wasAbove.Get(at)
		}
	}
	return above
}

// Parent returns what an entity hung from in a view.
func (rw *Rewinder) Parent(v View) ecs.Entity { return rw.aboveAt(v.slot, v.from) }

// Read writes a compensated component as it is in a view, and reports whether the entity had it.
func (rw *Rewinder) Read(v View, column *schema.Column, value codec.Pointer) bool {
	h := rw.histories[column.Index]
	h.load(v.slot)
	h.goBack(v.slot, rw.snap.Tick, v.to)
	glides := v.share > 0 && h.store(h.to)
	h.goBack(v.slot, v.to, v.from)
	if !h.store(value) {
		return false
	}
	if glides && (column != rw.snap.Schema.Position || !rw.space.IsJump(value, h.to, v.farthest)) {
		h.form.Mix(value, value, h.to, v.share)
	}
	return true
}
