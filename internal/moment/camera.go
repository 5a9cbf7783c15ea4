package moment

import (
	"sync"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/recording"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// Camera takes a server's moments. It belongs to the goroutine that ticks.
type Camera struct {
	server *sightline.Server
	view   engine.View
	// walls are shared by all moments until they change.
	walls    *walls
	last     counts
	lastSize int
	// spent is the time taken from all ticks so far.
	spent time.Duration
}

// NewCamera does nothing to the server, so any goroutine may call it.
func NewCamera(server *sightline.Server) *Camera {
	return &Camera{server: server, view: engine.ViewOf(server)}
}

// A Purpose says why a moment is taken.
type Purpose uint8

const (
	// ToShow is for a page that waits for it. Its Load counts from the last such moment.
	ToShow Purpose = iota
	// ToKeep is for a page that may step back to it. Its Load is empty, so that the charts miss nothing.
	ToKeep
)

// Order has a moment taken at the end of a tick, or of the next if that is past. taken must not wait.
func (c *Camera) Order(tick uint64, purpose Purpose, taken func(*Moment)) {
	c.view.AfterTicks(func() bool {
		due := c.server.Now() >= tick
		if due {
			taken(c.take(purpose))
		}
		return due
	})
}

// take only copies. All that can wait is done when the moment is first looked at.
func (c *Camera) take(purpose Purpose) *Moment {
	started, cluster := time.Now(), c.view.Cluster()
	m := &Moment{before: c.last, clustered: cluster != nil, now: counts{Stats: c.server.Stats(), at: started, spent: c.spent}}
	if cluster != nil {
		node := cluster.Node()
		m.gateway, m.now.busy, m.now.betweenNodes = node.Gateway, node.Busy, node.BytesSent
	}
	c.copyWorld(m)
	for _, p := range m.snap.Roster.Players {
		if cluster == nil || cluster.Serves(p.ID) {
			m.served = append(m.served, served{p, c.grants(m, p)})
		}
	}
	if cluster != nil && !m.gateway {
		m.noteAuthority(cluster)
	} else {
		m.blocks = c.blocks(m.snap)
	}
	if c.walls == nil || c.walls.version != c.server.Walls.Version() {
		c.walls = copyWalls(c.server.Walls)
		m.size += len(c.walls.list) * bytesPerWall
	}
	if purpose == ToShow {
		m.readings, c.last = c.view.ReadMeter(), m.now
	}
	m.walls, m.Work = c.walls, time.Since(started)
	m.size += m.contents.size + len(m.snap.Nodes)*bytesPerEntity + m.now.Pairs*bytesPerPair
	c.spent, c.lastSize = c.spent+m.Work, m.size
	return m
}

// copyWorld shares a large world with another thread. Most of its time is the wait for new pages of memory.
func (c *Camera) copyWorld(m *Moment) {
	const large = 2 << 20 // bytes
	freeze := func() {
		m.frozen = c.view.Freeze()
		m.snap = m.frozen.Snap
	}
	var freezing sync.WaitGroup
	defer freezing.Wait()
	if c.lastSize > large {
		freezing.Go(freeze)
	} else {
		freeze()
	}
	if !m.gateway {
		m.contents = copyContents(c.view)
	}
}

// About what a moment takes beside the components, once it has been looked at.
const bytesPerEntity, bytesPerPair, bytesPerWall = 200, 80, 300

func (c *Camera) grants(m *Moment, p *snapshot.Player) (grants dense.Table[uint64]) {
	if len(m.snap.Schema.Personal) == 0 {
		return grants
	}
	for _, slot := range m.frozen.Viewer(p).AppendHeld(nil) {
		if m.snap.Nodes[slot].Personal != 0 {
			*grants.Put(slot) = c.view.Granted(p, slot)
		}
	}
	return grants
}

func (m *Moment) noteAuthority(cluster engine.Cluster) {
	for slot := range m.snap.Nodes {
		if node := &m.snap.Nodes[slot]; node.Alive {
			switch own, leaving := cluster.Simulates(node.Entity); {
			case leaving:
				m.leaving.Add(uint32(slot))
			case !own:
				m.ghosts.Add(uint32(slot))
			}
		}
	}
}

func (c *Camera) blocks(snap *snapshot.Snapshot) map[spatial.Layer][]Block {
	byLayer := map[spatial.Layer][]Block{}
	for _, layer := range layersOf(snap) {
		for box, count := range c.view.Blocks(layer) {
			block := Block{Drawable(box.Min[0]), Drawable(box.Min[1]), Drawable(box.Max[0]), Drawable(box.Max[1]), float32(count)}
			byLayer[layer] = append(byLayer[layer], block)
		}
	}
	return byLayer
}

// NameOf names an entity of a single server, as its replays do.
func NameOf(e ecs.Entity) Name { return Name(recording.NameOf(e)) }
