package replica

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/scenes"
)

// Applier writes records into the node's world, and takes them out again.
type Applier struct {
	// Sources are, on a gateway, the copies that have a Sight.
	Sources *Set

	index    *Index
	engine   *engine.Engine
	policies *PolicyRecords
	// held wait for what they hang from, and concealed are gone after the next commit.
	held, concealed *Set
	adding, drops   []ecs.ID
	sight           ecs.Sight
}

// show writes a record into the world, after what it hangs from, and reports whether that is there. former are the
// parts that the world has already.
func (a *Applier) show(e *Entry, former Parts) bool {
	a.index.entry(e.ID) // it makes a new entity if the last one died
	if !e.Shown {
		former = nil
	}
	if !a.showAbove(e) {
		a.hide(e)
		a.held.Add(e)
		return false
	}
	a.held.Remove(e)
	a.concealed.Remove(e)
	a.reshape(e, former)
	if len(former) == 0 { // reshape has cleared the world's side
		_ = a.policies.replace(e, nil) // no bytes cannot be malformed
		a.engine.Audiences.MarkDirty(e.Entity)
		a.Sources.Remove(e)
	}
	for kind := range former.all() {
		if !e.has(kind) {
			a.apply(e, a.index.all[kind], nil, false)
		}
	}
	for kind, data := range e.all() {
		if old, had := former.get(kind); !had || !bytes.Equal(old, data) {
			a.apply(e, a.index.all[kind], data, true)
		}
	}
	if !e.Shown {
		a.index.scene.Spawner.Adopt(e.Entity)
		e.ShownAt = *a.index.config.Now
	}
	e.Shown = true
	return true
}

func (a *Applier) showAbove(e *Entry) bool {
	id, _ := e.above()
	switch above := a.index.byID[id]; {
	case id == 0:
		return true
	case above == nil || e.visiting:
		return false
	case above.Shown && a.index.scene.Alive(above.Entity):
		return true
	default:
		e.visiting = true
		shown := above.recorded && a.show(above, nil)
		e.visiting = false
		return shown
	}
}

// reshape gives the entity its components in one move. One that was not shown loses all others.
func (a *Applier) reshape(e *Entry, former Parts) {
	world := a.index.scene.World
	has := world.Mask(e.Entity)
	wanted := has
	if len(former) == 0 {
		wanted.Reset()
		a.index.scene.Stores.Forget(e.Entity)
		a.index.scene.Hierarchy.NoteLink(e.Entity, ecs.Entity{})
	}
	a.adding, a.drops = a.adding[:0], a.drops[:0]
	want := func(id ecs.ID) {
		wanted.Set(id, true)
		if !has.Get(id) {
			a.adding = append(a.adding, id)
		}
	}
	for kind := range e.all() {
		if k := a.index.all[kind]; k.home == inArche && !former.has(kind) && a.allows(e, k) {
			want(k.component)
		}
	}
	want(a.index.scene.IDs.Replicated)
	wanted.Set(a.index.ghost, false)
	if !a.index.config.Gateway && !e.Own {
		want(a.index.ghost)
	}
	if lost := wanted.Not(); has.ContainsAny(&lost) {
		for _, id := range world.Ids(e.Entity) {
			if !wanted.Get(id) {
				a.drops = append(a.drops, id)
			}
		}
	}
	if len(a.adding)+len(a.drops) > 0 {
		world.Exchange(e.Entity, a.adding, a.drops)
	}
}

// allows keeps from a copy the parts that name a player who has left, and from a gateway the sight that serves nobody there.
// A worker has no use for a twin.
func (a *Applier) allows(e *Entry, k *Kind) bool {
	switch k.Index {
	case ownerKind:
		return a.index.config.Enrol(e.player(ownerKind)) || e.Own || a.ownerIsAbsent(e)
	case pawnKind:
		return a.index.config.Enrol(e.player(pawnKind)) || e.Own
	case sightKind:
		return !a.index.config.Gateway || e.seeing
	}
	return !k.isTwin || a.index.config.Gateway
}

// ownerIsAbsent is also true on a gateway for an owner who has left, until the entity's worker has said whose it now is.
// Without an owner it would see for Sight.Team, and a piece would pass to the owner of its root.
func (a *Applier) ownerIsAbsent(e *Entry) bool {
	owner := e.player(ownerKind)
	return owner == ecs.AbsentPlayer || owner != 0 && a.index.config.Gateway && !a.index.config.Enrol(owner)
}

// apply writes one part into the world, or takes it out.
func (a *Applier) apply(e *Entry, k *Kind, data []byte, present bool) {
	var err error
	switch {
	case k.isTwin && !a.index.config.Gateway:
	case k.home == inRecord:
		err = a.applyNote(e, k, data)
	case k.home == inStore && !present:
		k.values.Remove(e.Entity)
	case k.home == inStore:
		value := reflect.New(k.typ).UnsafePointer()
		err = k.decode(value, data, a.index)
		if err == nil {
			k.values.Put(e.Entity, value)
		}
	case !present || !a.allows(e, k):
		a.index.scene.Drop(e.Entity, k.component)
	case k.Index == ownerKind && a.ownerIsAbsent(e):
		(*ecs.Owner)(a.index.scene.Ensure(e.Entity, k.component)).Player = ecs.AbsentPlayer
	default:
		err = k.decode(a.index.scene.Ensure(e.Entity, k.component), data, a.index)
	}
	if k.Index < addressingKinds {
		a.followBuiltIn(e, k, present)
	} else if a.index.config.Gateway && k.home == inArche && k.isManual() {
		a.engine.Capture.Mark(k.typ, e.Entity)
	}
	if err != nil {
		a.engine.Snap.Report(&ecs.EntityError{Entity: e.Entity, Err: fmt.Errorf("its %s from another node: %w", k.Name, err)})
	}
}

func (a *Applier) followBuiltIn(e *Entry, k *Kind, present bool) {
	switch k.Index {
	case parentKind, pieceKind:
		above, _ := a.index.scene.Hierarchy.Link(e.Entity)
		a.index.scene.Hierarchy.NoteLink(e.Entity, above)
	case sightKind:
		a.Sources.Keep(e, present && a.index.config.Gateway)
	case keyKind:
		if key := scenes.Get[ecs.SpawnKey](a.index.scene, e.Entity); key != nil {
			a.engine.Keys.Know(*key, e.Entity)
		}
	}
}

func (a *Applier) applyNote(e *Entry, k *Kind, data []byte) error {
	switch k.Index {
	case policyKind:
		return a.policies.replace(e, data)
	case teleportKind:
		if e.Shown && data != nil {
			a.engine.Capture.Teleport(e.Entity)
		}
	default:
		a.engine.Audiences.MarkDirty(e.Entity)
	}
	return nil
}

// Sight returns a source's, whether or not it is seeing.
func (a *Applier) Sight(e *Entry) ecs.Sight {
	a.sight = ecs.Sight{}
	data, _ := e.get(sightKind)
	_ = a.index.all[sightKind].codec.Read(codec.Pointer(&a.sight), data, nil) // what is cut short sees less
	return a.sight
}

// SetSeeing gives a source on a gateway its sight, or takes it away.
func (a *Applier) SetSeeing(e *Entry, seeing bool) {
	if e.seeing != seeing {
		e.seeing = seeing
		data, _ := e.get(sightKind)
		a.apply(e, a.index.all[sightKind], data, true)
	}
}

// Rewrite shows again the copies that name a player whom the node had taken for gone.
func (a *Applier) Rewrite(player ecs.PlayerID) {
	for _, e := range a.index.byID {
		if named := e.Players(); e.Shown && slices.Contains(named[:], player) {
			a.show(e, nil)
		}
	}
}

// showHeld writes each anew, since it is not known which of its parts the world has.
func (a *Applier) showHeld() {
	for e := range a.held.All {
		a.show(e, nil)
	}
}

// hide takes a copy out of the world, and with it the copies beneath. On a gateway it stays for one commit where no
// player can receive it, so that clients are told that it is hidden, and not that it is destroyed.
func (a *Applier) hide(e *Entry) {
	if !e.Shown {
		return
	}
	e.Shown = false
	a.Sources.Remove(e)
	if !a.index.scene.Alive(e.Entity) {
		return
	}
	a.holdChildren(e)
	_ = a.policies.replace(e, nil) // no bytes cannot be malformed
	if !a.index.config.Gateway {
		a.strip(e)
		return
	}
	ids := &a.index.scene.IDs
	for _, id := range [...]ecs.ID{ids.Owner, ids.Sight, ids.Remembered, ids.Pawn} {
		a.index.scene.Drop(e.Entity, id)
	}
	if _, piece := a.index.scene.Hierarchy.Link(e.Entity); !piece {
		a.index.scene.Hierarchy.SetLink(e.Entity, ecs.Entity{}, false)
	}
	*(*ecs.Scope)(a.index.scene.Ensure(e.Entity, ids.Scope)) = ecs.ScopeListed
	a.concealed.Add(e)
}

func (a *Applier) holdChildren(e *Entry) {
	for _, entity := range a.index.scene.Hierarchy.AppendChildren(nil, e.Entity) {
		if child := a.index.at(entity); child != nil && !child.Own && child.Shown {
			a.hide(child)
			a.held.Keep(child, child.recorded)
		}
	}
}

// strip leaves an entity only its place, if anything needs that.
func (a *Applier) strip(e *Entry) {
	a.concealed.Remove(e)
	if !e.recorded && e.referencedIn != a.index.sweeps {
		a.index.forget(e)
	} else if a.index.scene.Alive(e.Entity) {
		a.index.scene.Hierarchy.NoteLink(e.Entity, ecs.Entity{})
		a.index.scene.Stores.Forget(e.Entity)
		if ids := a.index.scene.World.Ids(e.Entity); len(ids) > 0 {
			a.index.scene.World.Remove(e.Entity, ids...)
		}
	}
}
