package inspect

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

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
	m.Count++
	if m.Count <= maxMembers {
		m.First = append(m.First, id)
	}
}

// describe returns nil unless e was replicated at the last commit, and still lives.
func (s *survey) describe(e sightline.Entity) *entity {
	slot := s.snap.SlotOf(e)
	if slot == 0 || !s.server.Alive(e) {
		return nil
	}
	node, link := &s.snap.Nodes[slot], s.snap.Link(slot)
	d := &entity{Scope: node.Scope.String(), Owner: node.Owner, Above: s.snap.Nodes[link.Above].Entity.ID(), Piece: link.Piece}
	if prefab := sightline.Get[sightline.Prefab](s.server, e); prefab != nil && int(prefab.ID-1) < len(s.snap.Schema.Prefabs) {
		d.Prefab = s.snap.Schema.Prefabs[prefab.ID-1]
	}
	if s.player != nil {
		why := s.server.Explain(s.player.ID, e)
		d.Received, d.Explanation = why.Received, why.String()
	}
	var receivers []*snapshot.Player
	for _, p := range s.snap.Roster.Players {
		if s.server.Receives(p.ID, e) {
			d.Receivers.add(p.ID)
			receivers = append(receivers, p)
		}
	}
	for _, value := range s.Values(e) {
		d.Components = append(d.Components, s.describeComponent(slot, value, receivers))
	}
	slices.SortFunc(d.Components, func(a, b component) int {
		return cmp.Or(cmp.Compare(min(len(b.Audience), 1), min(len(a.Audience), 1)), cmp.Compare(a.Name, b.Name))
	})
	return d
}

func (s *survey) describeComponent(slot snapshot.Slot, value reflect.Value, receivers []*snapshot.Player) component {
	typ := value.Type()
	c := component{Name: cmp.Or(typ.Name(), typ.String())}
	if typ.Size() > 0 {
		c.Value = clip(fmt.Sprintf("%+v", value), maxValue)
	}
	column := s.snap.Schema.Column(typ)
	if column == nil {
		return c
	}
	c.Audience = column.Audience.String()
	if column.Audience == schema.Server {
		return c
	}
	for _, p := range receivers {
		if column.Bit == 0 || s.Granted(p, slot)&column.Bit != 0 {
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
