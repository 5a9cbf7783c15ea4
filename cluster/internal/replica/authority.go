package replica

import (
	"cmp"
	"errors"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/snapshot"
)

// Authority is a worker's side of a World: the entities that it simulates, and how they come and go.
type Authority struct {
	Publisher *Publisher
	Scanner   *Scanner
	world     *World
	// ended is told of each entity that the worker no longer simulates.
	ended func(*Entry)
	whole []byte
}

// NewAuthority has the world's newborn named by newID, and its engine's capture followed.
func NewAuthority(w *World, newID func() uint64, ended func(*Entry)) *Authority {
	e := w.config.Engine
	p := &Publisher{index: w.Index, policies: w.PolicyRecords, Unlogged: w.newSet(unlogged)}
	s := &Scanner{index: w.Index, applier: w.Applier, publisher: p, roster: &e.Snap.Roster, spoiled: w.newSet(spoiled), unfit: w.newSet(unfit)}
	for _, k := range w.stored {
		k.values.Observe(func(e ecs.Entity) { s.noteEdit(k, e) })
	}
	for _, k := range w.all {
		if k.home == inStore {
			k.values.Restrict(w.refuseGhost)
		}
	}
	for _, k := range w.carried {
		if k.home == inStore && !k.volatile {
			k.values.Observe(s.noteCarried)
		}
	}
	w.newID, w.members.publisher = newID, p
	e.Capture.Share(s)
	e.Host.Feeder.IsGhost = w.IsGhost
	return &Authority{Publisher: p, Scanner: s, world: w, ended: ended}
}

var errNotOwn = errors.New("another worker simulates it, so its stored values cannot be changed here: use Tell")

func (x *Index) refuseGhost(entity ecs.Entity) error {
	if e := x.at(entity); e != nil && !e.Own {
		return &ecs.EntityError{Entity: entity, Err: errNotOwn}
	}
	return nil
}

// AppendRecord appends an entity's. Stored values are read again, which finds the edits that went round the store.
func (a *Authority) AppendRecord(to []byte, e *Entry, mail []byte) []byte {
	w, s := a.world, a.Scanner
	for _, k := range w.stored {
		s.read(e, k, w.value(e, k))
	}
	a.whole = e.appendIf(a.whole[:0], func(kind uint16) bool {
		k := w.all[kind]
		return k.goes&withAuthority != 0 && (!k.isTwin || s.isBehind(e, k))
	})
	for _, k := range w.carried {
		if value := w.value(e, k); value != nil && s.encode(e, k, value) {
			a.whole = append(appendHeader(a.whole, k.Index, len(s.scratch)), s.scratch...)
		}
	}
	return Record{e.ID, a.whole, mail}.append(to)
}

// LeftOut names what AppendRecord has just left out of some entities, if anything.
func (a *Authority) LeftOut(entries []*Entry) error {
	if err := a.Scanner.lost; err != nil {
		a.Scanner.lost = nil
		return err
	}
	for _, e := range entries {
		if e.unknown != nil {
			return &ecs.EntityError{Entity: e.Entity, Err: e.unknown}
		}
	}
	for typ, values := range a.world.scene.Stores.All() {
		if a.world.local[typ] || slices.ContainsFunc(a.world.all, func(k *Kind) bool { return k.home == inStore && k.typ == typ }) {
			continue
		}
		for _, e := range entries {
			if values.Find(e.Entity) != nil {
				return &ecs.EntityError{Entity: e.Entity, Err: errLeftBehind(typ)}
			}
		}
	}
	return nil
}

// giveUp tells the nodes that have a copy why no more will come from this one.
func (a *Authority) giveUp(e *Entry, op byte, region uint16) {
	a.ended(e)
	a.Publisher.Unlogged.Remove(e)
	e.Region = region
	for _, d := range e.deliveries {
		a.Publisher.endCopy(d, op, e.Identity)
	}
	clear(e.deliveries)
	e.Own, e.deliveries, e.acquisitions = false, e.deliveries[:0], nil
}

// EndDead follows a commit. It ends the entries of the worker's own entities that died.
func (a *Authority) EndDead(died []snapshot.Slot) {
	w := a.world
	for e := range w.dead(died) {
		if e.Own {
			a.giveUp(e, deadOp, e.Region)
			w.addTomb(e, true)
			w.unbind(e) // the game may keep the entity, and only have taken its tag off
			e.Entity = ecs.Entity{}
			w.forget(e)
		}
	}
}

// Yield makes a ghost of an entity that is on its way to a region.
func (a *Authority) Yield(e *Entry, region uint16) {
	w := a.world
	a.giveUp(e, movedOp, region)
	e.recorded, e.yieldedAt = true, *w.config.Now
	for _, k := range w.carried {
		w.Applier.apply(e, k, nil, false)
	}
	a.keepParts(e, toGhosts)
	w.scene.Tag(e.Entity, w.ghost, true)
	w.Copies.orphan(e, true)
}

// Move puts an entity in another of the worker's own regions.
func (a *Authority) Move(e *Entry, region uint16, epoch uint64) {
	e.Region, e.Epoch, e.Misplaced = region, max(e.Epoch, epoch), false
	for i := range e.deliveries {
		e.deliveries[i].whole = true
	}
	a.Publisher.Readdress(e)
	a.Publisher.Unlogged.Add(e)
}

// Doubt forgets which entities have died, since some of those deaths were never stored.
func (a *Authority) Doubt() { clear(a.world.tombs) }

func (a *Authority) keepParts(e *Entry, goes reach) {
	e.Parts = e.appendIf(e.Parts[:0], func(kind uint16) bool { return a.world.all[kind].goes&goes != 0 })
}

// Abandon drops the entities of a region that another worker has taken.
func (a *Authority) Abandon(entries []*Entry) {
	for _, e := range entries {
		a.giveUp(e, dropOp, e.Region)
		e.recorded = true
	}
	for _, e := range entries {
		a.world.Copies.drop(e)
	}
}

var errNothingAbove = errors.New("what it hung from is not on the worker that it came to")

// Assume makes records the node's own, oldest first, and keeps their memory. holders have copies of them.
// One whose parent is not here is detached, and a piece without its root is lost.
func (a *Authority) Assume(records []Record, region uint16, epoch uint64, holders []*Feed) (assumed []*Entry) {
	w, earlier := a.world, len(a.Scanner.edits)
	slices.SortFunc(records, func(a, b Record) int { return cmp.Compare(a.ID, b.ID) })
	for _, record := range records {
		if e := w.entry(record.ID); !e.Own {
			w.Copies.renew(e, Identity{record.ID, epoch, region}, record.Parts)
			e.Own, assumed = true, append(assumed, e)
		}
	}
	for e := range Fetched(assumed) {
		w.Applier.show(e, nil)
	}
	w.Applier.showHeld()
	for _, e := range assumed {
		if id, piece := e.above(); !e.Shown && !piece && !w.Dead(id) && (w.byID[id] == nil || !w.byID[id].Own) {
			w.config.Engine.Snap.Report(&ecs.EntityError{Entity: e.Entity, Err: errNothingAbove})
			e.remove(parentKind)
		}
	}
	w.Applier.showHeld()
	for i := earlier; i < len(a.Scanner.edits); i++ {
		a.Scanner.edits[i].marked = false
	}
	return slices.DeleteFunc(assumed, func(e *Entry) bool { return !a.settleIn(e, holders) })
}

func (a *Authority) settleIn(e *Entry, holders []*Feed) bool {
	w := a.world
	for _, feed := range holders {
		e.deliveries = append(e.deliveries, delivery{feed: feed, whole: true})
	}
	if !e.Shown {
		a.giveUp(e, deadOp, e.Region)
		w.forget(e)
		return false
	}
	a.keepParts(e, toGhosts|toGateways)
	for _, k := range w.twinned {
		if e.has(k.Index) && !e.has(k.twin.Index) {
			a.Scanner.read(e, k.twin, w.value(e, k))
		}
	}
	w.config.Engine.Audiences.MarkDirty(e.Entity)
	w.config.Engine.Host.Feeder.Adopt(e.Entity)
	e.assumedAt, w.unseen = *w.config.Now, append(w.unseen, e)
	a.Publisher.Readdress(e)
	return true
}
