package replica

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
)

// show writes a record into the world, after what it hangs from, and reports whether that is there. former are the
// parts that the world has already.
func (w *World) show(e *Entry, former Parts) bool {
	if w.entry(e.ID); !e.Shown {
		former = nil
	}
	if !w.showAbove(e) {
		w.hide(e)
		w.held.Add(e)
		return false
	}
	w.held.Remove(e)
	w.concealed.Remove(e)
	w.reshape(e, former)
	if len(former) == 0 { // reshape has cleared the world's side
		w.setPolicy(e, Policy{})
		w.Audiences.MarkDirty(e.Entity)
		w.Sources.Remove(e)
	}
	for kind := range former.all() {
		if !e.has(kind) {
			w.apply(e, w.all[kind], nil, false)
		}
	}
	for kind, data := range e.all() {
		if old, had := former.get(kind); !had || !bytes.Equal(old, data) {
			w.apply(e, w.all[kind], data, true)
		}
	}
	if !e.Shown {
		w.Scene.Adopt(e.Entity)
	}
	e.Shown = true
	return true
}

func (w *World) showAbove(e *Entry) bool {
	id, _ := e.above()
	switch above := w.byID[id]; {
	case id == 0:
		return true
	case above == nil || e.visiting:
		return false
	case above.Shown && w.Scene.Alive(above.Entity):
		return true
	default:
		e.visiting = true
		shown := above.recorded && w.show(above, nil)
		e.visiting = false
		return shown
	}
}

// reshape gives the entity its components in one move. One that was not shown loses all others.
func (w *World) reshape(e *Entry, former Parts) {
	world := w.Scene.World
	has := world.Mask(e.Entity)
	wanted := has
	if len(former) == 0 {
		wanted.Reset()
		w.Scene.ForgetValues(e.Entity)
		w.Scene.NoteLink(e.Entity, ecs.Entity{})
	}
	w.adding, w.drops = w.adding[:0], w.drops[:0]
	want := func(id ecs.ID) {
		if wanted.Set(id, true); !has.Get(id) {
			w.adding = append(w.adding, id)
		}
	}
	for kind := range e.all() {
		if k := w.all[kind]; k.home == inArche && !former.has(kind) && w.allows(e, k) {
			want(k.component)
		}
	}
	want(w.Scene.IDs.Replicated)
	if wanted.Set(w.ghost, false); !w.Gateway && !e.Own {
		want(w.ghost)
	}
	if lost := wanted.Not(); has.ContainsAny(&lost) {
		for _, id := range world.Ids(e.Entity) {
			if !wanted.Get(id) {
				w.drops = append(w.drops, id)
			}
		}
	}
	if len(w.adding)+len(w.drops) > 0 {
		world.Exchange(e.Entity, w.adding, w.drops)
	}
}

// allows keeps from a copy the parts that name a player who has left, and from a gateway the sight that serves nobody there.
func (w *World) allows(e *Entry, k *Kind) bool {
	switch k.Index {
	case ownerKind, pawnKind:
		return w.Meet(e.player(k.Index)) || e.Own
	case sightKind:
		return !w.Gateway || e.seeing
	}
	return true
}

// apply writes one part into the world, or takes it out.
func (w *World) apply(e *Entry, k *Kind, data []byte, present bool) {
	var err error
	switch {
	case k.home == inRecord:
		err = w.applyNote(e, k, data)
	case k.home == inStore && !present:
		k.values.Remove(e.Entity)
	case k.home == inStore:
		value := reflect.New(k.typ).UnsafePointer()
		if err = k.decode(value, data, w); err == nil {
			k.values.Put(e.Entity, value)
		}
	case !present || !w.allows(e, k):
		w.Scene.Drop(e.Entity, k.component)
	default:
		err = k.decode(w.Scene.Ensure(e.Entity, k.component), data, w)
	}
	if k.Index < addressingKinds {
		w.followBuiltIn(e, k, present)
	} else if w.Gateway && k.home == inArche && k.column != nil && k.column.Manual {
		w.Capture.Mark(k.typ, e.Entity)
	}
	if err != nil {
		w.Snap.Report(&ecs.EntityError{Entity: e.Entity, Err: fmt.Errorf("its %s from another node: %w", k.Name, err)})
	}
}

func (w *World) followBuiltIn(e *Entry, k *Kind, present bool) {
	switch k.Index {
	case parentKind, pieceKind:
		above, _ := w.Scene.Link(e.Entity)
		w.Scene.NoteLink(e.Entity, above)
	case sightKind:
		w.Sources.Keep(e, present && w.Gateway)
	case keyKind:
		if key := ecs.Get[ecs.SpawnKey](w.Scene, e.Entity); key != nil {
			w.Keys.Know(*key, e.Entity)
		}
	}
}

func (w *World) applyNote(e *Entry, k *Kind, data []byte) error {
	switch k.Index {
	case policyKind:
		return w.applyPolicy(e, data)
	case teleportKind:
		if e.Shown && data != nil {
			w.Capture.Teleport(e.Entity)
		}
	default:
		w.Audiences.MarkDirty(e.Entity)
	}
	return nil
}

// Sight returns a source's, whether or not it is seeing.
func (w *World) Sight(e *Entry) ecs.Sight {
	w.sight = ecs.Sight{}
	data, _ := e.get(sightKind)
	_ = w.all[sightKind].codec.Read(unsafe.Pointer(&w.sight), data, nil) // what is cut short sees less
	return w.sight
}

// SetSeeing gives a source on a gateway its sight, or takes it away.
func (w *World) SetSeeing(e *Entry, seeing bool) {
	if e.seeing != seeing {
		e.seeing = seeing
		data, _ := e.get(sightKind)
		w.apply(e, w.all[sightKind], data, true)
	}
}

// Rewrite shows again the copies that name a player whom the node had taken for gone.
func (w *World) Rewrite(player ecs.PlayerID) {
	for _, e := range w.byID {
		if named := e.Players(); e.Shown && slices.Contains(named[:], player) {
			w.show(e, nil)
		}
	}
}

// showHeld writes each anew, since it is not known which of its parts the world has.
func (w *World) showHeld() {
	for e := range w.held.All {
		w.show(e, nil)
	}
}
