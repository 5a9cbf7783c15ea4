package cluster

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// addresses work out which nodes need each object. A gateway needs one that any of its players could receive: hides
// and walls are for it to apply. A worker needs those in its band, and those that have no place.
type addresses struct {
	interested [][]*replica.Feed // by region
	// straying belong in another region. naming are the entities of the objects that name a player or a team.
	straying, naming replica.Set
	// These say what must be addressed again.
	allStale, namingStale bool
	staleRegions          dense.Bits
	staleWithin           span

	feeds       []*replica.Feed
	tree        []*replica.Entry
	hostsPlayer func(gateway uint64, id ecs.PlayerID, allies bool) bool
}

func (w *worker) initAddresses(regions int) {
	w.addresses = addresses{interested: make([][]*replica.Feed, regions), hostsPlayer: w.hosts, staleWithin: nowhere}
	w.straying.Purpose, w.naming.Purpose = replica.Straying, replica.Naming
}

func (w *worker) takeInterest(p *peer, bits []byte) {
	var wanted dense.Bits
	for region := range min(len(w.interested), 8*len(bits)) {
		if bits[region/8]>>(region%8)&1 != 0 {
			wanted.Add(uint32(region))
		}
	}
	for region := range w.interested {
		switch was, is := p.interest.Has(uint32(region)), wanted.Has(uint32(region)); {
		case was == is:
			continue
		case is:
			w.interested[region] = append(w.interested[region], &p.Feed)
		default:
			w.interested[region] = slices.DeleteFunc(w.interested[region], func(f *replica.Feed) bool { return f == &p.Feed })
		}
		w.staleRegions.Add(uint32(region))
		w.staleWithin = join(w.staleWithin, w.config.Grid.spanOf(uint16(region)))
	}
	p.interest, p.ready = wanted, true
}

// publish writes all that the peers have not been told into their feeds.
func (w *worker) publish() {
	for _, p := range w.inOrder {
		if p.ready && p.Full() {
			w.world.Restart(&p.Feed, w.own)
		}
	}
	for _, r := range w.held {
		if w.allStale || w.isStale(r.touches) {
			w.readdressStale(r)
		}
	}
	if w.namingStale {
		for e := range w.naming.All {
			w.world.Readdress(e)
		}
	}
	w.allStale, w.namingStale, w.staleRegions, w.staleWithin = false, false, dense.Bits{}, nowhere
	w.world.Publish(w.address)
	w.sendEvents()
}

func (w *worker) own(yield func(*replica.Entry) bool) {
	for _, r := range w.held {
		for e := range replica.Fetched(r.entries.List()) {
			if !yield(e) {
				return
			}
		}
	}
}

func (w *worker) isStale(s span) bool {
	for region := range w.config.Grid.each(overlap(s, w.staleWithin)) {
		if w.staleRegions.Has(uint32(region)) {
			return true
		}
	}
	return false
}

func (w *worker) readdressStale(r *region) {
	r.touches = nowhere
	for _, e := range r.entries.List() {
		if r.touches = join(r.touches, e.Cover[0]); w.allStale || w.isStale(e.Cover[0]) {
			w.world.Readdress(e)
		}
	}
}

// address delivers the whole tree of an entity, since a player who receives any of it receives its top.
func (w *worker) address(e *replica.Entry, onlyMoved bool) {
	scene := w.inner.Scene
	if e.Region == replica.NoRegion || !scene.Alive(e.Entity) {
		return
	}
	top := e
	if above, _ := scene.Link(e.Entity); !above.IsZero() {
		if top, e.Calm = w.world.Of(scene.Top(e.Entity)), anywhere; onlyMoved || top == nil {
			return
		}
	}
	if changed := w.cover(top); onlyMoved && !changed {
		w.straying.Keep(e, w.destination(e) != e.Region)
		return
	}
	w.tree = w.world.AppendTree(w.tree[:0], top)
	named := w.findFeeds(top)
	for _, member := range w.tree {
		if member.Own && member.Region != replica.NoRegion {
			w.straying.Keep(member, w.destination(member) != member.Region)
			w.naming.Keep(member, named)
			w.world.Deliver(member, w.feeds, w.hostsPlayer)
		}
	}
}

// cover works out which regions a top is near, and reports whether that has changed.
func (w *worker) cover(top *replica.Entry) (changed bool) {
	scene, grid, margin, before := w.inner.Scene, &w.config.Grid, w.config.margin(), top.Cover
	top.Cover, top.Calm = [2]span{nowhere, grid.whole()}, spatial.Box{}
	if at, placed := w.world.OwnPlace(top.Entity); placed {
		var size float64
		if s := (*ecs.Size)(scene.World.GetUnchecked(top.Entity, scene.IDs.Size)); s != nil && spatial.ValidRadius(s.Radius) {
			size = s.Radius
		}
		band := size + w.config.Band + margin
		top.Cover, top.Calm = [2]span{grid.around(at, size), grid.around(at, band)}, grid.calm(at, 0, size, margin, band)
	}
	if top.Own && top.Region != replica.NoRegion {
		r := w.byNumber[top.Region]
		r.touches = join(r.touches, top.Cover[0])
	}
	return top.Cover != before
}

// findFeeds lists the nodes that need w.tree, and reports whether that depends on where some player is.
func (w *worker) findFeeds(top *replica.Entry) (named bool) {
	w.feeds = w.feeds[:0]
	add := func(feed *replica.Feed) {
		if !slices.Contains(w.feeds, feed) {
			w.feeds = append(w.feeds, feed)
		}
	}
	for region := range w.config.Grid.each(top.Cover[1]) {
		if p := w.workerOf(region); p != nil {
			add(&p.Feed)
		}
	}
	scope := w.inner.Scene.Scope(top.Entity)
	if scope == 0 {
		scope = w.inner.Snap.DefaultScope
	}
	for region := range w.config.Grid.each(top.Cover[0]) {
		for i := 0; i < len(w.interested[region]) && scope == ecs.ScopeSight; i++ {
			add(w.interested[region][i])
		}
	}
	named = slices.ContainsFunc(w.tree, w.world.Names)
	for _, p := range w.inOrder {
		if p.Gateway && p.ready && (scope == ecs.ScopeEveryone || w.seesAll(p.Node) || named && w.concerns(p.Node, top, scope)) {
			add(&p.Feed)
		}
	}
	return named
}

// concerns reports that w.tree names a player or a team that a gateway serves, in a way that could show it to them.
func (w *worker) concerns(gateway uint64, top *replica.Entry, scope ecs.Scope) bool {
	scene := w.inner.Scene
	for _, e := range w.tree {
		sight := (*ecs.Sight)(scene.World.GetUnchecked(e.Entity, scene.IDs.Sight))
		owner, players := scene.Owner(e.Entity), e.Players()
		switch {
		case w.serves(gateway, owner, sight != nil || e == top && scope == ecs.ScopeTeam),
			w.serves(gateway, players[1], false), w.serves(gateway, players[2], false),
			sight != nil && owner == 0 && w.servesTeam(gateway, sight.Team),
			slices.ContainsFunc(e.Policy.Reveals, func(r replica.Reveal) bool { return w.serves(gateway, r.Player, false) }):
			return true
		}
	}
	return scope >= ecs.ScopeListed &&
		slices.ContainsFunc(top.Policy.Rules, func(r replica.Rule) bool { return r.Listed && w.serves(gateway, r.Player, false) })
}
