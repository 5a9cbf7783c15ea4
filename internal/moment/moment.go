package moment

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// Moment is one server at the end of one tick. Any goroutine may look at it.
type Moment struct {
	// Work is the time that taking it took from the tick.
	Work time.Duration

	clustered, gateway bool
	frozen             *engine.Frozen
	snap               *snapshot.Snapshot
	served             []served
	contents           contents
	// On a worker, ghosts are the slots that another simulates, and leaving those that are between two.
	ghosts, leaving dense.Bits
	blocks          map[spatial.Layer][]Block
	walls           *walls
	before, now     counts
	readings        []engine.Reading
	size            int

	mu sync.Mutex
	// common is what every answer has, and entityBytes what each entity's values took. The first look makes them.
	common      *Picture
	entityBytes map[Name]float64
}

// served is a player whose view this server decides, with the private columns that they are granted, by slot.
type served struct {
	*snapshot.Player
	grants dense.Table[uint64]
}

// Tick is the one that it ended.
func (m *Moment) Tick() uint64 { return m.snap.Tick }

// Size is about the bytes of memory that it holds.
func (m *Moment) Size() int { return m.size }

// Look never fails. What it returns must not be written.
func (m *Moment) Look(_ context.Context, q Question) (*Picture, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.common == nil {
		m.common = &Picture{Layers: layersOf(m.snap)}
		m.common.Marks, m.common.Kinds = m.drawMarks()
		m.common.Load, m.entityBytes = m.load()
		m.common.Players, m.readings = m.players(), nil
	}
	picture := *m.common
	if q.Blocks {
		picture.Blocks = m.blocks[q.Layer]
	}
	if q.Walls {
		m.walls.draw(q, &picture)
	}
	slot := m.slotOf(q.Entity)
	if slot != 0 && !m.gateway && !m.ghosts.Has(slot) {
		picture.Entity = m.describe(slot)
	}
	picture.EntityBytes = m.entityBytes[q.Entity]
	for _, p := range m.served {
		viewer := m.frozen.Viewer(p.Player)
		if slot != 0 && viewer.Holds(slot) {
			picture.Receivers = append(picture.Receivers, Receiver{p.ID, p.grants.Get(slot)})
		}
		if p.ID == q.Player {
			for _, held := range viewer.AppendHeld(nil) {
				picture.Received = append(picture.Received, m.nameAt(held))
			}
			picture.Eyes, picture.Reason = m.eyes(p.Player, q.Layer), m.explain(p.ID, slot)
		}
	}
	return &picture, nil
}

func (m *Moment) nameAt(slot snapshot.Slot) Name {
	if m.clustered {
		return Name(m.snap.Nodes[slot].Birth)
	}
	return NameOf(m.snap.Nodes[slot].Entity)
}

func (m *Moment) nameOf(e ecs.Entity) Name { return m.nameAt(m.snap.SlotOf(e)) }

// slotOf returns 0 for an entity that was not alive here.
func (m *Moment) slotOf(name Name) snapshot.Slot {
	for slot := 1; slot < len(m.snap.Nodes) && name != 0; slot++ {
		if m.snap.Nodes[slot].Alive && m.nameAt(uint32(slot)) == name {
			return uint32(slot)
		}
	}
	return 0
}

// eyes lists what gives a player sight on a layer.
func (m *Moment) eyes(p *snapshot.Player, layer spatial.Layer) (eyes []Eye) {
	for slot, sight := range m.snap.Sights.All() {
		node := &m.snap.Nodes[slot]
		shared := m.snap.Roster.Allied(p, node.Owner) || node.Owner == 0 && sight.Team != 0 && sight.Team == p.Team
		if at := &m.snap.Places[node.Top]; shared && at.Valid && at.Layer == layer {
			eyes = append(eyes, Eye{Drawable(at.X), Drawable(at.Y), Drawable(sight.Radius), Drawable(sight.Facing), Drawable(sight.Angle)})
		}
	}
	return eyes
}

func (m *Moment) describe(slot snapshot.Slot) *Entity {
	node := &m.snap.Nodes[slot]
	d := &Entity{Scope: node.Scope.String(), Owner: node.Owner, Above: m.nameAt(m.snap.Tree.Parent(slot)), Piece: node.Piece}
	if at := slices.IndexFunc(m.common.Marks, func(mark Mark) bool { return mark.Name == m.nameAt(slot) }); at >= 0 {
		d.Prefab = m.common.Kinds[m.common.Marks[at].Kind].Prefab
	}
	m.contents.of(node.Entity, func(c *column, row int) {
		component := Component{Name: codec.NameOf(c.typ), Value: c.text(row)}
		if column := m.snap.Schema.Column(c.typ); column != nil {
			component.Audience, component.Sent, component.Bit = column.Audience.String(), column.Audience != schema.Server, column.Bit
		}
		d.Components = append(d.Components, component)
	})
	return d
}

// explain returns nil for an entity that this server does not have.
func (m *Moment) explain(player ecs.PlayerID, slot snapshot.Slot) (reason *Reason) {
	if slot == 0 {
		return nil
	}
	m.walls.use(func(walls *spatial.Walls) {
		why := m.frozen.Explain(player, m.snap.Nodes[slot].Entity, walls)
		reason = &Reason{}
		if line := why.Sight; line != nil {
			reason.Source = m.nameOf(line.Source)
			if line.Wall != 0 {
				reason.Wall, line.Wall = new(segmentOf(m.walls.list[line.Wall-1])), m.walls.ids[line.Wall-1]
				reason.WallID = line.Wall
			}
		}
		reason.Words = m.frozen.Words(why, m.numberOf)
	})
	return reason
}

// numberOf is the id by which a game knows an entity.
func (m *Moment) numberOf(e ecs.Entity) uint64 {
	if m.clustered {
		return uint64(m.nameOf(e))
	}
	return uint64(e.ID())
}
