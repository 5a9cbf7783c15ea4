package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/transport"
)

// Gateway holds connections. It mirrors what its players could receive, and sends each of them exactly what a single
// server would. It runs none of the game's systems.
type Gateway struct {
	// Server is for Accept, Connect, Do, Stats and the inspector. Its clients may resume a session that began at any
	// gateway. Only the Gateway may tick it, and its world is read-only.
	Server *sightline.Server
	g      *gateway
}

type gateway struct {
	node
	wallMirror
	// interest has, by region, the tick until which the gateway needs what is in sight there.
	interest []uint64
	declared []byte
	// followed is set while the interest is up to date.
	followed bool
	// unattended are the players whose hides and acquisitions the server has yet to be told.
	unattended map[ecs.PlayerID]bool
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
	g := &gateway{unattended: map[ecs.PlayerID]bool{}, anchors: map[ecs.PlayerID]*replica.Entry{}, introductions: map[ecs.PlayerID]*introduction{}}
	if err := g.prepare(config, g, replica.Config{Gateway: true, Minds: func(id ecs.PlayerID) bool { return g.met[id] }}); err != nil {
		return nil, err
	}
	g.interest = make([]uint64, len(g.holders))
	g.initWalls(g.inner.Walls, len(g.holders))
	g.takeSessions()
	g.takeMessages()
	return g, nil
}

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
	g.tick, g.followed = g.tick+1, false
	if g.unheard == 0 {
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
	g.followed = g.followed && !changed
	return changed
}

func (g *gateway) greet(p *peer) { p.Post((&letter{kind: interestLetter, body: g.declared}).bytes()) }

func (g *gateway) part(p *peer) {
	for _, packet := range p.early {
		g.followed = false
		g.applyPacket(p, packet)
	}
	if !p.retiring {
		g.loseInputsTo(p.Node)
		for _, in := range g.introductions {
			in.failed = true
		}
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
	case lostInputLetter:
		g.loseInput(l.player)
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

func (g *gateway) takeParcel([]byte) error { return errUnknownKind }
func (g *gateway) holds(uint16) bool       { return false }
func (g *gateway) regionChanged(uint16)    { g.callRollsAgain() }

func (g *gateway) Simulates() bool { return false }

func (g *gateway) BeforeCommit() {
	if len(g.unattended) > 0 {
		g.world.PassOn(g.unattended)
		clear(g.unattended)
	}
	g.sweep()
}
