package replica

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

// A delivery says that a node has a copy of an entity, with which private columns.
type delivery struct {
	feed    *Feed
	granted uint64
	handle  uint32
	// whole is set until it has been sent the whole record.
	whole bool
}

func (d *delivery) takes(k *Kind) bool {
	return k.goes&d.feed.reach() != 0 && (!d.feed.Gateway || k.bit&^d.granted == 0)
}

// Deliver says which feeds need an entity. needs says whether a gateway has a player in a private column's audience.
func (p *Publisher) Deliver(e *Entry, feeds []*Feed, needs func(gateway uint64, player ecs.PlayerID, allies bool) bool) {
	e.readdress = false
	e.deliveries = slices.DeleteFunc(e.deliveries, func(d delivery) bool {
		dropped := !slices.Contains(feeds, d.feed)
		if dropped {
			p.endCopy(d, dropOp, e.Identity)
		}
		return dropped
	})
	for _, feed := range feeds {
		d := e.deliveryTo(feed)
		if d == nil {
			e.deliveries = append(e.deliveries, delivery{feed: feed, whole: true})
			d = &e.deliveries[len(e.deliveries)-1]
		}
		if granted := p.grant(e, feed, needs); granted != d.granted || d.whole {
			d.granted, d.whole = granted, true
			p.enqueue(e)
		}
	}
}

func (p *Publisher) grant(e *Entry, feed *Feed, needs func(uint64, ecs.PlayerID, bool) bool) (granted uint64) {
	for _, k := range p.index.private {
		if !feed.Gateway || !e.has(k.Index) {
			continue
		}
		var wanted bool
		if k.column.Audience == schema.Custom {
			wanted = slices.ContainsFunc(p.index.membersOf(e, k.column), func(id ecs.PlayerID) bool { return needs(feed.Node, id, false) })
		} else {
			wanted = needs(feed.Node, p.index.scene.Hierarchy.Owner(e.Entity), k.column.Audience == schema.Team)
		}
		if wanted {
			granted |= k.bit
		}
	}
	return granted
}

// Holders visits the nodes that have a copy of an entity.
func (e *Entry) Holders(visit func(*Feed)) {
	for _, d := range e.deliveries {
		visit(d.feed)
	}
}

// NamesPlayers reports whether it may depend on where some player is who needs an entity, or which parts of it.
func (ks *kinds) NamesPlayers(e *Entry) bool {
	for kind := range e.all() {
		if kind == policyKind || kind >= ownerKind && kind <= sightKind || kind == keyKind || ks.all[kind].bit != 0 {
			return true
		}
	}
	return false
}

func (e *Entry) deliveryTo(feed *Feed) *delivery {
	for i := range e.deliveries {
		if e.deliveries[i].feed == feed {
			return &e.deliveries[i]
		}
	}
	return nil
}
