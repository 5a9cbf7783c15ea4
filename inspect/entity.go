package inspect

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
)

// The most that the page is sent of a name and a value, in bytes, and of a list of players.
const (
	maxName    = 64
	maxValue   = 1000
	maxMembers = 12
)

// entity is all that the page shows of the one that was clicked.
type entity struct {
	Prefab, Scope string
	Owner         sightline.PlayerID
	// Above is the id of its root if it is a piece, and else of its parent.
	Above uint32
	Piece bool

	Received    bool
	Explanation string
	Receivers   members
	Components  []component
}

type component struct {
	Name, Value string
	// Audience is empty for a type that the schema does not have.
	Audience  string
	Received  bool
	Receivers members
}

type members struct {
	Count int
	First []sightline.PlayerID
}

func (m *members) add(id sightline.PlayerID) {
	if m.Count++; m.Count <= maxMembers {
		m.First = append(m.First, id)
	}
}

// describe returns nil unless e was replicated at the last commit, and still lives.
func (s *survey) describe(e sightline.Entity) *entity {
	slot := s.Snap.SlotOf(e)
	if slot == 0 || !s.server.Alive(e) {
		return nil
	}
	node, link := &s.Snap.Nodes[slot], s.Snap.Link(slot)
	d := &entity{Scope: node.Scope.String(), Owner: node.Owner, Above: s.Snap.Nodes[link.Above].Entity.ID(), Piece: link.Piece}
	if prefab := sightline.Get[sightline.Prefab](s.server, e); prefab != nil && int(prefab.ID-1) < len(s.Snap.Schema.Prefabs) {
		d.Prefab = s.Snap.Schema.Prefabs[prefab.ID-1]
	}
	if s.player != nil {
		why := s.server.Explain(s.player.ID, e)
		d.Received, d.Explanation = why.Received, why.String()
	}
	var receivers []*snapshot.Player
	for _, p := range s.Snap.Roster.Players {
		if s.Viewers.Viewer(p).Holds(slot) {
			d.Receivers.add(p.ID)
			receivers = append(receivers, p)
		}
	}
	for typ, value := range s.values(e) {
		d.Components = append(d.Components, s.describeComponent(slot, typ, value, receivers))
	}
	slices.SortFunc(d.Components, func(a, b component) int {
		return cmp.Or(cmp.Compare(min(len(b.Audience), 1), min(len(a.Audience), 1)), cmp.Compare(a.Name, b.Name))
	})
	return d
}

// values has an entity's components, and its stored values that the schema has.
func (s *survey) values(e sightline.Entity) map[reflect.Type]unsafe.Pointer {
	values, world := map[reflect.Type]unsafe.Pointer{}, s.Scene.World
	for _, id := range world.Ids(e) {
		if info, _ := arche.ComponentInfo(world, id); id != s.Scene.IDs.Replicated {
			values[info.Type] = world.Get(e, id)
		}
	}
	for typ, store := range s.Scene.Stores() {
		if value := store.Find(e); value != nil && s.Snap.Schema.Column(typ) != nil {
			values[typ] = value
		}
	}
	return values
}

func (s *survey) describeComponent(slot snapshot.Slot, typ reflect.Type, value unsafe.Pointer, receivers []*snapshot.Player) component {
	c := component{Name: cmp.Or(typ.Name(), typ.String())}
	if typ.Size() > 0 {
		c.Value = clip(fmt.Sprintf("%+v", reflect.NewAt(typ, value).Elem()), maxValue)
	}
	column := s.Snap.Schema.Column(typ)
	if column == nil {
		return c
	}
	if c.Audience = column.Audience.String(); column.Audience == schema.Server {
		return c
	}
	for _, p := range receivers {
		if column.Bit == 0 || s.Audiences.Granted(p, slot)&column.Bit != 0 {
			c.Receivers.add(p.ID)
			c.Received = c.Received || p == s.player
		}
	}
	return c
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
