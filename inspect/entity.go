package inspect

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/moment"
)

// maxMembers is the most players that a list names.
const maxMembers = 12

// entity is all that the page shows of the one that was chosen.
type entity struct {
	moment.Entity
	Received bool
	// Reason is missing without a player.
	Reason     *moment.Reason `json:",omitempty"`
	Receivers  members
	Components []component
	// Bytes is what its values take in a tick, to all players.
	Bytes float64
}

type component struct {
	moment.Component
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

// describe joins what the entity's simulator knows with what the players' servers decided. It returns nil unless the
// entity was alive.
func (f *frame) describe(pictures []*moment.Picture, asked moment.Question) *entity {
	at := slices.IndexFunc(f.marks, func(m mark) bool { return m.Name == asked.Entity })
	if at < 0 || pictures[f.marks[at].node].Entity == nil {
		return nil
	}
	d := &entity{Entity: *pictures[f.marks[at].node].Entity, Received: f.marks[at].Flags&moment.Received != 0}
	var receivers []moment.Receiver
	for _, picture := range pictures {
		receivers, d.Reason = append(receivers, picture.Receivers...), cmp.Or(d.Reason, picture.Reason)
		d.Bytes += picture.EntityBytes / float64(max(picture.Load.Ticks, 1))
	}
	if d.Reason == nil && slices.ContainsFunc(f.Players, func(p player) bool { return p.ID == asked.Player }) {
		d.Reason = &moment.Reason{Words: "hidden: the player's gateway has no copy of it. A worker sends a gateway only what its players could receive"}
	}
	slices.SortFunc(receivers, func(a, b moment.Receiver) int { return cmp.Compare(a.Player, b.Player) })
	for _, r := range receivers {
		d.Receivers.add(r.Player)
	}
	for _, value := range d.Entity.Components {
		c := component{Component: value}
		for _, r := range receivers {
			if c.Sent && c.Bit&^r.Granted == 0 {
				c.Receivers.add(r.Player)
				c.Received = c.Received || r.Player == asked.Player
			}
		}
		d.Components = append(d.Components, c)
	}
	slices.SortFunc(d.Components, func(a, b component) int {
		return cmp.Or(cmp.Compare(min(len(b.Audience), 1), min(len(a.Audience), 1)), cmp.Compare(a.Name, b.Name))
	})
	return d
}
