package worker

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/cluster/internal/grid"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/spatial"
)

// interest works out which nodes need each object. A gateway needs one that any of its players could receive: hides
// and walls are for it to apply. A worker needs those in its band, and those that have no place.
type interest struct {
	// Straying belong in another region.
	Straying replica.Set

	config    *node.Config
	engine    *engine.Engine
	index     *replica.Index
	publisher *replica.Publisher
	regions   *regions
	network   *node.Network
	directory *node.Directory
	grants    func(gateway uint64, id ecs.PlayerID, allies bool) bool

	// visits are those of the meetings.
	visits map[*replica.Entry]visit
	// gateways has, by region, those that have asked for it.
	gateways [][]*replica.Feed
	// naming are the entities of the objects that name a player or a team.
	naming replica.Set
	// sight is the longest in the cluster, by which the band is widened.
	sight float64
	// These say what must be addressed again.
	allStale, namingStale bool
	staleRegions          dense.Bits
	staleWithin           grid.Span

	feeds []*replica.Feed
	tree  []*replica.Entry
}

func newInterest(n *node.Node, publisher *replica.Publisher, regions *regions) *interest {
	return &interest{
		config: &n.Config, engine: n.Engine, index: n.World.Index, publisher: publisher, regions: regions, network: n.Network,
		directory: n.Directory, grants: n.Directory.Grants, gateways: make([][]*replica.Feed, len(regions.ByNumber)), staleWithin: grid.Nowhere,
		Straying: replica.Set{Purpose: replica.Straying}, naming: replica.Set{Purpose: replica.Naming},
	}
}

// set takes a bit for each region that a gateway needs.
func (in *interest) set(p *node.Peer, bits []byte) {
	for region, feeds := range in.gateways {
		switch wanted := region < 8*len(bits) && bits[region/8]>>(region%8)&1 != 0; {
		case wanted == in.wants(p, uint16(region)):
			continue
		case wanted:
			in.gateways[region] = append(feeds, &p.Feed)
		default:
			in.gateways[region] = slices.DeleteFunc(feeds, func(f *replica.Feed) bool { return f == &p.Feed })
		}
		in.staleRegions.Add(uint32(region))
		in.staleWithin = in.staleWithin.Join(in.config.Grid.SpanOf(uint16(region)))
	}
}

func (in *interest) wants(p *node.Peer, region uint16) bool {
	return slices.Contains(in.gateways[region], &p.Feed)
}

// followPlayer takes a change to the directory. enrolled says whether any record here may name the player.
func (in *interest) followPlayer(now, before *node.Player, enrolled bool) {
	moved, reteamed, watching := now.Gateway != before.Gateway, now.Team != before.Team, now.Watch != before.Watch
	in.allStale = in.allStale || (moved || watching) && (now.Watch.All || before.Watch.All)
	teamSpread := now.Team != 0 && in.directory.TeamSize(now.Gateway, now.Team) == 1 ||
		before.Team != 0 && in.directory.TeamSize(before.Gateway, before.Team) == 0
	in.namingStale = in.namingStale || watching || (moved || reteamed) && (enrolled || teamSpread || in.directory.HasSpectators())
}

func (in *interest) forget(e *replica.Entry) {
	in.Straying.Remove(e)
	in.naming.Remove(e)
	delete(in.visits, e)
}

// publish writes all that the peers have not been told into their feeds.
func (in *interest) publish() {
	for _, p := range in.network.Peers {
		if p.Ready && p.Full() {
			in.publisher.Restart(&p.Feed, in.regions.entries)
		}
	}
	for _, r := range in.regions.Held {
		if in.isStale(r.touches) {
			in.readdressStale(r)
		}
	}
	if in.namingStale {
		for e := range in.naming.All {
			in.publisher.Readdress(e)
		}
	}
	in.allStale, in.namingStale, in.staleRegions, in.staleWithin = false, false, dense.Bits{}, grid.Nowhere
	in.publisher.Publish(in.address)
}

func (in *interest) isStale(s grid.Span) bool {
	for region := range in.config.Grid.Each(s.Overlap(in.staleWithin)) {
		if in.staleRegions.Has(uint32(region)) {
			return true
		}
	}
	return in.allStale
}

func (in *interest) readdressStale(r *region) {
	r.touches = grid.Nowhere
	for _, e := range r.Entries.List() {
		r.touches = r.touches.Join(e.Cover[0])
		if in.isStale(e.Cover[0]) {
			in.publisher.Readdress(e)
		}
	}
}

// destination is the region that an entity belongs in: that of what it hangs from, or else that of its place.
func (in *interest) destination(e *replica.Entry) uint16 {
	if above := in.index.Tree.Above(e); above != nil && int(above.Region) < len(in.gateways) {
		return above.Region
	}
	if v, visiting := in.visits[e]; visiting {
		return v.region
	}
	g := &in.config.Grid
	if at, placed := in.index.Tree.OwnPlace(e.Entity); placed && (e.Misplaced || !g.Contains(g.Around(at, in.config.Margin()), e.Region)) {
		return g.At(at)
	}
	return e.Region
}

// address delivers the whole tree of an entity, since a player who receives any of it receives its top.
func (in *interest) address(e *replica.Entry, onlyMoved bool) {
	if e.Region == replica.NoRegion || !in.engine.Scene.Alive(e.Entity) {
		return
	}
	top := e
	if above, _ := in.engine.Scene.Hierarchy.Link(e.Entity); !above.IsZero() {
		top, e.Leeway = in.index.Tree.Top(e), grid.Anywhere
		if onlyMoved || top == nil {
			return
		}
	}
	changed := in.cover(top)
	if onlyMoved && !changed {
		in.Straying.Keep(e, in.destination(e) != e.Region)
		return
	}
	in.tree = in.index.Tree.AppendTree(in.tree[:0], top)
	named := in.findFeeds(top)
	for _, member := range in.tree {
		if member.Own && member.Region != replica.NoRegion {
			in.Straying.Keep(member, in.destination(member) != member.Region)
			in.naming.Keep(member, named)
			in.publisher.Deliver(member, in.feeds, in.grants)
		}
	}
}

// cover works out which regions a top is near, and reports whether that has changed.
func (in *interest) cover(top *replica.Entry) (changed bool) {
	scene, g, margin, before := in.engine.Scene, &in.config.Grid, in.config.Margin(), top.Cover
	top.Cover, top.Leeway = [2]grid.Span{grid.Nowhere, g.Whole()}, spatial.Box{}
	if at, placed := in.index.Tree.OwnPlace(top.Entity); placed {
		var size float64
		if s := (*ecs.Size)(scene.World.GetUnchecked(top.Entity, scene.IDs.Size)); s != nil && spatial.ValidRadius(s.Radius) {
			size = s.Radius
		}
		band := size + in.config.Band + in.sight + margin
		top.Cover, top.Leeway = [2]grid.Span{g.Around(at, size), g.Around(at, band)}, g.Leeway(at, 0, size, margin, band)
	}
	if r := in.regions.find(top.Region); top.Own && r != nil {
		r.touches = r.touches.Join(top.Cover[0])
	}
	return top.Cover != before
}

// findFeeds lists the nodes that need the tree, and reports whether that depends on where some player is.
func (in *interest) findFeeds(top *replica.Entry) (named bool) {
	in.feeds = in.feeds[:0]
	add := func(feed *replica.Feed) {
		if !slices.Contains(in.feeds, feed) {
			in.feeds = append(in.feeds, feed)
		}
	}
	for region := range in.config.Grid.Each(top.Cover[1]) {
		if p := in.network.WorkerOf(region); p != nil {
			add(&p.Feed)
		}
	}
	scope := cmp.Or(in.engine.Scene.Scope(top.Entity), in.engine.Snap.DefaultScope)
	for region := range in.config.Grid.Each(top.Cover[0]) {
		for i := 0; i < len(in.gateways[region]) && scope == ecs.ScopeSight; i++ {
			add(in.gateways[region][i])
		}
	}
	named = slices.ContainsFunc(in.tree, in.index.NamesPlayers)
	for _, p := range in.network.Peers {
		if p.Gateway && p.Ready && (scope == ecs.ScopeEveryone || in.directory.SeesAll(p.Node) || named && in.concerns(p.Node, top, scope)) {
			add(&p.Feed)
		}
	}
	return named
}

// concerns reports that the tree names a player or a team that a gateway serves, in a way that could show it to them.
func (in *interest) concerns(gateway uint64, top *replica.Entry, scope ecs.Scope) bool {
	scene, d := in.engine.Scene, in.directory
	for _, e := range in.tree {
		sight := (*ecs.Sight)(scene.World.GetUnchecked(e.Entity, scene.IDs.Sight))
		owner, players := scene.Hierarchy.Owner(e.Entity), e.Players()
		switch {
		case d.Serves(gateway, owner, sight != nil || e == top && scope == ecs.ScopeTeam),
			d.Serves(gateway, players[1], false), d.Serves(gateway, players[2], false),
			sight != nil && owner == 0 && d.ServesTeam(gateway, sight.Team):
			return true
		}
		for player, wish := range in.engine.Viewers.Policies.Wishes(e.Entity) {
			if (wish.Acquired || wish.Listed && e == top && scope >= ecs.ScopeListed) && d.Serves(gateway, player, false) {
				return true
			}
		}
	}
	return false
}
