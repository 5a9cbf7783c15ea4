package cluster

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bridge"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// Gateway holds connections. It mirrors what its players could receive, and sends each of them exactly what a single
// server would. It runs none of the game's systems.
type Gateway struct {
	// Server is for Connect, Do, Stats and the inspector. Only the Gateway may tick it, and its world is read-only.
	Server *sightline.Server
	g      *gateway
}

type gateway struct {
	node
	wallMirror
	// interest has, by region, the tick until which the gateway needs what is in sight there.
	interest []uint64
	declared []byte
	// anchors are the entities to which the commands of players with no pawn go.
	anchors       map[ecs.PlayerID]*replica.Entry
	introductions map[ecs.PlayerID]*introduction
}

// NewGateway joins the cluster. ctx bounds only that.
func NewGateway(ctx context.Context, config Config) (*Gateway, error) {
	g, err := newGateway(config)
	if err == nil {
		err = g.connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &Gateway{g.server, g}, nil
}

func newGateway(config Config) (*gateway, error) {
	g := &gateway{anchors: map[ecs.PlayerID]*replica.Entry{}, introductions: map[ecs.PlayerID]*introduction{}}
	if err := g.prepare(config, g, replica.Config{Gateway: true, Minds: func(id ecs.PlayerID) bool { return g.met[id] }}); err != nil {
		return nil, err
	}
	g.interest = make([]uint64, len(g.holders))
	g.initWalls(g.inner.Walls, len(g.holders))
	g.takeSessions()
	g.takeMessages()
	return g, nil
}

// Accept is [sightline.Server.Accept]. The client may resume a session that began at any gateway.
func (g *Gateway) Accept(conn transport.Conn) { g.Server.Accept(conn) }

// Stats costs little. From another goroutine, call it inside Server.Do.
func (g *Gateway) Stats() Stats { return g.g.describe() }

// Run ticks until a tick fails or ctx ends. It then lets its clients go, so that they resume at another gateway, and
// leaves the cluster. Nobody is admitted until every region has a worker.
func (g *Gateway) Run(ctx context.Context) error {
	defer g.g.close()
	return g.g.run(uint64(g.g.config.Slack), g.g.step, func() bool { return ctx.Err() != nil })
}

func (g *gateway) close() {
	for _, id := range g.inner.Players() {
		g.inner.Evict(id, transport.Closed{Code: transport.TimedOut, Reason: "the gateway is stopping"})
	}
	g.server.Shutdown("the gateway is stopping")
	g.leave()
}

func (g *gateway) step() (err error) {
	defer g.timed(time.Now())
	g.lease.Term()
	g.catchUp()
	g.followSources()
	g.world.Bury()
	g.endIntroductions()
	if g.tick++; g.unheard == 0 {
		err = g.commit()
	}
	g.flush()
	return err
}

// exchange is a step between ticks.
func (g *gateway) exchange() {
	defer g.timed(time.Now())
	if g.catchUp() {
		g.followSources()
	}
	g.inner.Prepare()
	g.flush()
}

// catchUp brings the mirror to the next tick, as far as the workers' packets have come, and reports whether any had.
func (g *gateway) catchUp() (changed bool) {
	g.receive()
	for _, p := range g.inOrder {
		due := 0
		for due < len(p.early) && (p.early[due].Tick <= g.tick+1 || p.early[due].Tick > g.tick+g.second+maxSlack) {
			changed = changed || len(p.early[due].State)+len(p.early[due].Letters) > 0
			g.applyPacket(p, p.early[due])
			due++
		}
		p.early = slices.Delete(p.early, 0, due)
	}
	return changed
}

// followSources gives sight to those that serve a player here, and asks for the regions that they may soon see.
func (g *gateway) followSources() {
	reach := g.inner.Sight.Margin + g.inner.Sight.LookAhead + g.config.margin()
	for e := range g.world.Sources {
		sight, owner := g.world.Sight(e), g.inner.Scene.Owner(e.Entity)
		seeing := g.serves(g.id, owner, true) || owner == 0 && g.servesTeam(g.id, sight.Team)
		if g.world.SetSeeing(e, seeing); seeing && spatial.ValidRadius(sight.Radius) {
			g.need(e.Entity, sight.Radius+reach)
		}
	}
	for _, p := range g.inner.Snap.Roster.Players { // for the events near a place
		if pawn := g.inner.Audiences.Pawns.Of(p); pawn != 0 && g.inner.Has(p.ID) {
			g.need(g.inner.Snap.Nodes[pawn].Entity, g.config.margin())
		}
	}
	wanted := make([]byte, (len(g.interest)+7)/8)
	for region, until := range g.interest {
		if until > g.tick {
			wanted[region/8] |= 1 << (region % 8)
		}
	}
	if !slices.Equal(wanted, g.declared) {
		g.declared = wanted
		g.broadcast(letter{kind: interestLetter, body: wanted}, false)
	}
}

// need keeps a region for a second longer, so that a source at a border does not have it sent again and again.
func (g *gateway) need(around ecs.Entity, distance float64) {
	if at, placed := g.world.Place(around); placed {
		for region := range g.config.Grid.each(g.config.Grid.around(at, distance)) {
			g.interest[region] = g.tick + g.second + 1
		}
	}
}

func (g *gateway) greet(p *peer) { p.Post((&letter{kind: interestLetter, body: g.declared}).bytes()) }

func (g *gateway) part(p *peer) {
	for _, packet := range p.early {
		g.applyPacket(p, packet)
	}
	g.callRollsAgain()
}

func (g *gateway) takePacket(p *peer, packet *link.Packet) { p.early = append(p.early, packet) }

func (g *gateway) takeLetter(p *peer, l *letter) error {
	switch l.kind {
	case newsLetter:
		return open(&g.node, l, g.takeNews)
	case joinedLetter, presentLetter:
		g.takeReply(p, l)
		return nil
	case eventLetter:
		return open(&g.node, l, g.takeEvent)
	case spawnedLetter:
		return open(&g.node, l, func(spawned spawnedBody) error {
			g.inner.Keys.Judge(ecs.SpawnKey{Player: l.player, Key: spawned.Key}, spawned.Entity)
			return nil
		})
	}
	return errUnknownKind
}

func (g *gateway) takeNews(news newsBody) error {
	if int(news.Region) < len(g.news) && news.Claim > g.news[news.Region].Claim {
		g.world.Supersede(news.Region, news.Claim)
	}
	return g.mirrorWalls(news)
}

func (g *gateway) takeEvent(event eventBody) error {
	if event.DropsKey {
		g.inner.Events.DropKey(event.To.Player, event.Key)
		return nil
	}
	kind, err := event.kindIn(g.inner.Snap.Schema.Events)
	if err != nil || g.unheard > 0 {
		return err
	}
	value := kind.Codec.New()
	if err := event.decode(kind, value); err != nil {
		return err
	}
	return g.inner.Events.Emit(kind, value, event.To.Recipients())
}

var errOnGateway = errors.New("cluster: a gateway's world is read-only: make the call on a worker")

func (g *gateway) refuse() bool {
	g.inner.Misuse(errOnGateway)
	return false
}

func (g *gateway) takeParcel([]byte) error { return errUnknownKind }
func (g *gateway) holds(uint16) bool       { return false }
func (g *gateway) regionChanged(uint16)    { g.callRollsAgain() }

func (g *gateway) Simulates() bool                                     { return false }
func (g *gateway) BeforeCommit()                                       { g.sweep() }
func (g *gateway) Call(bridge.Verb, ecs.PlayerID, ecs.Entity) bool     { return g.refuse() }
func (g *gateway) Release(visibility.Handle)                           { g.refuse() }
func (g *gateway) Tell(ecs.Entity, reflect.Type, unsafe.Pointer) error { return errOnGateway }

func (g *gateway) Acquire(ecs.PlayerID, ecs.Entity) (inert visibility.Handle) {
	g.refuse()
	return inert
}

func (g *gateway) SeenAt(id ecs.PlayerID, e ecs.Entity, tick float64) (spatial.Point, bool) {
	return g.inner.Rewinder.Place(g.inner.Receiver(id), e, tick)
}
