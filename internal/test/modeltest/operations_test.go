package modeltest

import (
	"errors"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/spatial"
)

// Each operation makes one call on the server, and the same change to the model.
var operations = []struct {
	weight int
	run    func(*game, *thing)
}{
	{6, (*game).spawnOrDespawn},
	{2, (*game).spawnPiece},
	{4, (*game).attach},
	{3, (*game).jump},
	{16, (*game).changeFact},
	{2, (*game).changeSight},
	{3, (*game).changeScope},
	{1, (*game).changeLayer},
	{3, (*game).changeOwner},
	{1, (*game).makePawn},
	{8, (*game).hideOrShow},
	{3, (*game).acquireOrRelease},
	{3, (*game).open},
	{3, (*game).emit},
}

// operate is one tick of the game. A third of its operations come inside an open query.
func (g *game) operate() {
	g.changePlayers()
	some := func() {
		for range g.random.IntN(g.ops) {
			g.operateOnce()
		}
	}
	some()
	for range sightline.All[Label](g.server) {
		some()
		break
	}
	some()
	if len(g.living) < g.entities/2 {
		g.spawn()
	}
	switch {
	case g.oneIn(40):
		g.gather()
	case g.oneIn(60) && !g.roomy:
		for range g.entities / 3 {
			g.spawnOrDespawn(g.pick())
		}
	case !g.oneIn(16):
		g.drift()
	}
}

func (g *game) operateOnce() {
	total := 0
	for _, op := range operations {
		total += op.weight
	}
	draw, t := g.random.IntN(total), g.pick()
	for _, op := range operations {
		draw -= op.weight
		if draw < 0 && t != nil {
			op.run(g, t)
			return
		}
	}
}

// pick favours the oldest and the newest, so that operations pile up on the same entities even in a large world.
func (g *game) pick() *thing {
	if len(g.living) == 0 {
		return nil
	}
	few := g.random.IntN(min(12, len(g.living)))
	t := g.living[oneOf(g, few, len(g.living)-1-few, g.random.IntN(len(g.living)))]
	if t.entity.IsZero() {
		return nil
	}
	return t
}

func (g *game) anyPlayer() *player { return oneOf(g, g.model.players...) }

func (g *game) newThing() (*thing, func(entity)) {
	t := &thing{
		label:  label(len(g.things)),
		hidden: map[*player]bool{}, listed: map[*player]bool{}, opened: map[*player]bool{}, acquired: map[*player]int{},
	}
	g.things, g.living = append(g.things, t), append(g.living, t)
	for k := range kindCount {
		if k == position && !g.oneIn(20) || k != position && g.oneIn(g.rarity(k)) {
			t.facts[k] = g.newFact(k)
		}
	}
	return t, func(e entity) {
		t.entity, g.byID[e] = e, t
		sightline.Set(g.server, e, Label{t.label})
		for k := range kindCount {
			g.write(t, k, t.facts[k])
		}
	}
}

// rarity is the odds against a new thing having a kind. Most of a large world has few, which spares arche archetypes.
func (g *game) rarity(k int) int {
	switch {
	case g.kinds[k].shape != nil && !g.blind:
		return 2
	case len(g.living) > 200:
		return 16
	}
	return 5
}

func (g *game) spawn() {
	t, init := g.newThing()
	if g.oneIn(4) && !g.server.World.IsLocked() {
		init(g.server.World.NewEntity())
		g.server.Adopt(t.entity)
	} else {
		g.server.Spawn(init)
	}
	if p := g.anyPlayer(); !t.entity.IsZero() && g.pawn(p) == nil {
		t.owner, t.pawnOf, t.radius = p, p, g.side/3
		sightline.Set(g.server, t.entity, sightline.Owner{Player: p.id})
		sightline.Set(g.server, t.entity, sightline.Sight{Radius: float64(t.radius)})
		g.server.SetPawn(p.id, t.entity)
	}
}

func (g *game) spawnOrDespawn(t *thing) {
	switch {
	case t == nil:
	case g.random.IntN(2*g.entities) >= len(g.living) && (!g.roomy || len(g.living) < g.entities):
		g.spawn()
	case g.oneIn(3) && !g.server.World.IsLocked():
		g.kill(t)
		g.server.World.RemoveEntity(t.entity)
	default:
		g.kill(t)
		g.server.Despawn(t.entity)
		require.False(g.t, g.server.HideFrom(g.anyPlayer().id, t.entity), "a dead entity was hidden")
	}
}

func (g *game) spawnPiece(of *thing) {
	if len(g.living) < g.entities {
		t, init := g.newThing()
		t.above, t.piece = of.root(), true
		_, err := g.server.SpawnPiece(of.entity, init)
		require.NoError(g.t, err)
	}
}

func (g *game) attach(t *thing) {
	parent := g.pick()
	if g.oneIn(3) {
		parent = nil
	}
	err := g.server.Attach(t.entity, entityOf(parent))
	cycle := parent.isBeneath(t.root())
	if errors.Is(err, ecs.ErrCycle) != cycle || err != nil && !cycle {
		g.failf("attaching entity %d, with a cycle (%v): %v", t.label, cycle, err)
	}
	if !cycle {
		t.root().above = parent
	}
}

func entityOf(t *thing) entity {
	if t == nil {
		return entity{}
	}
	return t.entity
}

func (g *game) newFact(k int) fact {
	f := fact{Present: true, Value: g.random.Int64N(oneOf(g, 10, 300, 300, 4000, 4000, g.largest))}
	if k == position {
		f.Value = pose{g.anywhere(g.side), g.anywhere(g.side), int(f.Value % 4000)}.number()
	}
	if target := g.pick(); g.kinds[k].refers && target != nil && !g.oneIn(4) {
		f.Ref = target.label
	}
	return f
}

// write changes only the server.
func (g *game) write(t *thing, k int, f fact) {
	if f.Present {
		g.kinds[k].write(g.server, t.entity, f.Value, entityOf(g.things[f.Ref]))
	} else {
		g.kinds[k].remove(g.server, t.entity)
	}
}

// isStuck reports that a kind cannot be added or removed now. Only Set and Remove can wait for a query to end.
func (g *game) isStuck(k int) bool { return g.kinds[k].listen == nil && g.server.World.IsLocked() }

func (g *game) changeFact(t *thing) {
	k := g.random.IntN(kindCount)
	switch f := &t.facts[k]; {
	case g.isStuck(k) && !f.Present:
	case g.oneIn(6) && !g.isStuck(k):
		*f = fact{}
	case f.Present && k != position && !g.oneIn(3):
		f.Value += 1 + g.random.Int64N(3)
	default:
		*f = g.newFact(k)
	}
	g.write(t, k, t.facts[k])
}

// setOrRemove takes the zero value for no component.
func setOrRemove[T comparable](g *game, t *thing, value T) {
	if value == *new(T) {
		sightline.Remove[T](g.server, t.entity)
	} else {
		sightline.Set(g.server, t.entity, value)
	}
}

func (g *game) changeSight(t *thing) {
	t.radius = oneOf(g, 0, 5, 13, 25, g.side/3)
	setOrRemove(g, t, sightline.Sight{Radius: float64(t.radius)})
}

func (g *game) changeScope(t *thing) {
	t = t.root()
	t.scope = sightline.Scope(g.random.IntN(5))
	setOrRemove(g, t, t.scope)
}

func (g *game) changeLayer(t *thing) {
	t.layer = g.random.IntN(4) / 3
	setOrRemove(g, t, sightline.Layer{ID: spatial.Layer(t.layer)})
}

func (g *game) changeOwner(t *thing) {
	var owner sightline.Owner
	t.owner = nil
	if !g.oneIn(3) {
		t.owner = g.anyPlayer()
		owner.Player = t.owner.id
	}
	setOrRemove(g, t, owner)
}

func (g *game) makePawn(t *thing) {
	p := g.anyPlayer()
	if former := g.pawn(p); former != nil {
		former.pawnOf = nil
	}
	t.pawnOf = p
	require.True(g.t, g.server.SetPawn(p.id, t.entity))
}

func (g *game) hideOrShow(t *thing) {
	p, root := g.anyPlayer(), t.root()
	was := g.excludes(root, p)
	var changed bool
	switch g.random.IntN(4) {
	case 0:
		changed, root.hidden[p], root.listed[p] = g.server.HideFrom(p.id, t.entity), true, false
	case 1:
		changed, root.hidden[p], root.listed[p] = g.server.ResetVisibility(p.id, t.entity), false, false
	default:
		changed, root.hidden[p] = g.server.ShowTo(p.id, t.entity), false
		root.listed[p] = root.listed[p] || g.scopeOf(root) == sightline.ScopeListed
	}
	if changed != (was != g.excludes(root, p)) {
		g.failf("a visibility call for entity %d and player %d returned %v", t.label, p.id, changed)
	}
}

type reveal struct {
	handle   sightline.Reveal
	root     *thing
	player   *player
	released bool
}

func (g *game) acquireOrRelease(t *thing) {
	if len(g.reveals) == 0 || g.oneIn(3) {
		p := g.anyPlayer()
		g.reveals = append(g.reveals, &reveal{handle: g.server.AcquireVisibility(p.id, t.entity), root: t.root(), player: p})
		t.root().acquired[p]++
		return
	}
	at := g.random.IntN(len(g.reveals))
	r := g.reveals[at]
	g.server.Release(r.handle)
	if r.released {
		g.reveals = slices.Delete(g.reveals, at, at+1)
	} else {
		r.released = true
		r.root.acquired[r.player]--
	}
}

// open changes what the Custom rule says, and does not always tell the server.
func (g *game) open(t *thing) {
	p := g.anyPlayer()
	t.opened[p] = !t.opened[p]
	if !g.oneIn(4) {
		t.dirty = true
		g.server.MarkAudienceDirty(t.entity)
	}
}
