package replica

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/scenes"
)

// Mirror writes records into the node's world, and takes them out again.
type Mirror struct {
	// Sources are, on a gateway, the copies that have a Sight.
	Sources *Set

	index    *Index
	engine   *engine.Engine
	policies *Policies
	// held wait for what they hang from, and concealed are gone after the next commit.
	held, concealed *Set
	adding, drops   []ecs.ID
	sight           ecs.Sight
}

// show writes a record into the world, after what it hangs from, and reports whether that is there. former are the
// parts that the world has already.
func (m *Mirror) show(e *Entry, former Parts) bool {
	m.index.entry(e.ID) // it makes a new entity if the last one died
	if !e.Shown {
		former = nil
	}
	if !m.showAbove(e) {
		m.hide(e)
		m.held.Add(e)
		return false
	}
	m.held.Remove(e)
	m.concealed.Remove(e)
	m.reshape(e, former)
	if len(former) == 0 { // reshape has cleared the world's side
		_ = m.policies.replace(e, nil) // no bytes cannot be malformed
		m.engine.Audiences.MarkDirty(e.Entity)
		m.Sources.Remove(e)
	}
	for kind := range former.all() {
		if !e.has(kind) {
			m.apply(e, m.index.all[kind], nil, false)
		}
	}
	for kind, data := range e.all() {
		if old, had := former.get(kind); !had || !bytes.Equal(old, data) {
			m.apply(e, m.index.all[kind], data, true)
		}
	}
	if !e.Shown {
		m.index.scene.Spawner.Adopt(e.Entity)
	}
	e.Shown = true
	return true
}

func (m *Mirror) showAbove(e *Entry) bool {
	id, _ := e.above()
	switch above := m.index.byID[id]; {
	case id == 0:
		return true
	case above == nil || e.visiting:
		return false
	case above.Shown && m.index.scene.Alive(above.Entity):
		return true
	default:
		e.visiting = true
		shown := above.recorded && m.show(above, nil)
		e.visiting = false
		return shown
	}
}

// reshape gives the entity its components in one move. One that was not shown loses all others.
func (m *Mirror) reshape(e *Entry, former Parts) {
	world := m.index.scene.World
	has := world.Mask(e.Entity)
	wanted := has
	if len(former) == 0 {
		wanted.Reset()
		m.index.scene.Stores.Forget(e.Entity)
		m.index.scene.Hierarchy.NoteLink(e.Entity, ecs.Entity{})
	}
	m.adding, m.drops = m.adding[:0], m.drops[:0]
	want := func(id ecs.ID) {
		wanted.Set(id, true)
		if !has.Get(id) {
			m.adding = append(m.adding, id)
		}
	}
	for kind := range e.all() {
		if k := m.index.all[kind]; k.home == inArche && !former.has(kind) && m.allows(e, k) {
			want(k.component)
		}
	}
	want(m.index.scene.IDs.Replicated)
	wanted.Set(m.index.ghost, false)
	if !m.index.config.Gateway && !e.Own {
		want(m.index.ghost)
	}
	if lost := wanted.Not(); has.ContainsAny(&lost) {
		for _, id := range world.Ids(e.Entity) {
			if !wanted.Get(id) {
				m.drops = append(m.drops, id)
			}
		}
	}
	if len(m.adding)+len(m.drops) > 0 {
		world.Exchange(e.Entity, m.adding, m.drops)
	}
}

// allows keeps from a copy the parts that name a player who has left, and from a gateway the sight that serves nobody there.
func (m *Mirror) allows(e *Entry, k *Kind) bool {
	switch k.Index {
	case ownerKind, pawnKind:
		return m.index.config.Enrol(e.player(k.Index)) || e.Own
	case sightKind:
		return !m.index.config.Gateway || e.seeing
	}
	return true
}

// apply writes one part into the world, or takes it out.
func (m *Mirror) apply(e *Entry, k *Kind, data []byte, present bool) {
	var err error
	switch {
	case k.home == inRecord:
		err = m.applyNote(e, k, data)
	case k.home == inStore && !present:
		k.values.Remove(e.Entity)
	case k.home == inStore:
		value := reflect.New(k.typ).UnsafePointer()
		err = k.decode(value, data, m.index)
		if err == nil {
			k.values.Put(e.Entity, value)
		}
	case !present || !m.allows(e, k):
		m.index.scene.Drop(e.Entity, k.component)
	default:
		err = k.decode(m.index.scene.Ensure(e.Entity, k.component), data, m.index)
	}
	if k.Index < addressingKinds {
		m.followBuiltIn(e, k, present)
	} else if m.index.config.Gateway && k.home == inArche && k.column != nil && k.column.Manual {
		m.engine.Capture.Mark(k.typ, e.Entity)
	}
	if err != nil {
		m.engine.Snap.Report(&ecs.EntityError{Entity: e.Entity, Err: fmt.Errorf("its %s from another node: %w", k.Name, err)})
	}
}

func (m *Mirror) followBuiltIn(e *Entry, k *Kind, present bool) {
	switch k.Index {
	case parentKind, pieceKind:
		above, _ := m.index.scene.Hierarchy.Link(e.Entity)
		m.index.scene.Hierarchy.NoteLink(e.Entity, above)
	case sightKind:
		m.Sources.Keep(e, present && m.index.config.Gateway)
	case keyKind:
		if key := scenes.Get[ecs.SpawnKey](m.index.scene, e.Entity); key != nil {
			m.engine.Keys.Know(*key, e.Entity)
		}
	}
}

func (m *Mirror) applyNote(e *Entry, k *Kind, data []byte) error {
	switch k.Index {
	case policyKind:
		return m.policies.replace(e, data)
	case teleportKind:
		if e.Shown && data != nil {
			m.engine.Capture.Teleport(e.Entity)
		}
	default:
		m.engine.Audiences.MarkDirty(e.Entity)
	}
	return nil
}

// Sight returns a source's, whether or not it is seeing.
func (m *Mirror) Sight(e *Entry) ecs.Sight {
	m.sight = ecs.Sight{}
	data, _ := e.get(sightKind)
	_ = m.index.all[sightKind].codec.Read(unsafe.Pointer(&m.sight), data, nil) // what is cut short sees less
	return m.sight
}

// SetSeeing gives a source on a gateway its sight, or takes it away.
func (m *Mirror) SetSeeing(e *Entry, seeing bool) {
	if e.seeing != seeing {
		e.seeing = seeing
		data, _ := e.get(sightKind)
		m.apply(e, m.index.all[sightKind], data, true)
	}
}

// Rewrite shows again the copies that name a player whom the node had taken for gone.
func (m *Mirror) Rewrite(player ecs.PlayerID) {
	for _, e := range m.index.byID {
		if named := e.Players(); e.Shown && slices.Contains(named[:], player) {
			m.show(e, nil)
		}
	}
}

// showHeld writes each anew, since it is not known which of its parts the world has.
func (m *Mirror) showHeld() {
	for e := range m.held.All {
		m.show(e, nil)
	}
}

// hide takes a copy out of the world, and with it the copies beneath. On a gateway it stays for one commit where no
// player can receive it, so that clients are told that it is hidden, and not that it is destroyed.
func (m *Mirror) hide(e *Entry) {
	if !e.Shown {
		return
	}
	e.Shown = false
	m.Sources.Remove(e)
	if !m.index.scene.Alive(e.Entity) {
		return
	}
	m.holdChildren(e)
	_ = m.policies.replace(e, nil) // no bytes cannot be malformed
	if !m.index.config.Gateway {
		m.strip(e)
		return
	}
	ids := &m.index.scene.IDs
	for _, id := range [...]ecs.ID{ids.Owner, ids.Sight, ids.Remembered, ids.Pawn} {
		m.index.scene.Drop(e.Entity, id)
	}
	if _, piece := m.index.scene.Hierarchy.Link(e.Entity); !piece {
		m.index.scene.Hierarchy.SetLink(e.Entity, ecs.Entity{}, false)
	}
	*(*ecs.Scope)(m.index.scene.Ensure(e.Entity, ids.Scope)) = ecs.ScopeListed
	m.concealed.Add(e)
}

func (m *Mirror) holdChildren(e *Entry) {
	for _, entity := range m.index.scene.Hierarchy.AppendChildren(nil, e.Entity) {
		if child := m.index.at(entity); child != nil && !child.Own && child.Shown {
			m.hide(child)
			m.held.Keep(child, child.recorded)
		}
	}
}

// strip leaves an entity only its place, if anything needs that.
func (m *Mirror) strip(e *Entry) {
	m.concealed.Remove(e)
	if !e.recorded && e.referencedIn != m.index.sweeps {
		m.index.forget(e)
	} else if m.index.scene.Alive(e.Entity) {
		m.index.scene.Hierarchy.NoteLink(e.Entity, ecs.Entity{})
		m.index.scene.Stores.Forget(e.Entity)
		if ids := m.index.scene.World.Ids(e.Entity); len(ids) > 0 {
			m.index.scene.World.Remove(e.Entity, ids...)
		}
	}
}
