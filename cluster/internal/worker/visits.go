package worker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
)

// visits says where a worker's entities must be for the meetings that want them. Of two meetings the older has its way, so
// the oldest in the cluster always finishes, and none waits for ever.
type visits struct {
	index     *replica.Index
	publisher *replica.Publisher
	clock     *node.Clock

	// of has that of each object, by its top.
	of map[*replica.Entry]visit
	// wanted has the summonses, by id. They count for an entity that has yet to come, which could otherwise outrun them.
	wanted map[uint64]visit
	// summonedAt has the tick at which each entity was lately sent to a meeting.
	summonedAt map[uint64]uint64
}

// A meeting is known by its letter.
type meeting struct {
	Player         ecs.PlayerID
	Sender, Serial uint64
}

// A ticket is a meeting's place in the queue.
type ticket struct {
	Since uint64
	meeting
}

func (a ticket) before(b ticket) bool {
	return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.Player, b.Player), cmp.Compare(a.Sender, b.Sender), cmp.Compare(a.Serial, b.Serial)) < 0
}

// A visit lasts until a tick.
type visit struct {
	ticket
	region uint16
	until  uint64
}

// A summons asks for entities to come to a region, or with stay, only to stay where they are.
type summons struct {
	Ticket   ticket
	Entities []uint64
	To       uint16
	// Answer asks for their whereabouts.
	Answer bool
}

const (
	stay = replica.NoRegion
	// visitTicks is how long a visit outlasts the last time that it was asked for.
	visitTicks = 3
	// restTicks is the least time before a worker sends an entity to a meeting again.
	restTicks = 8
)

func (vs *visits) take(s summons) {
	for _, id := range s.Entities {
		if old, known := vs.wanted[id]; !known || !old.before(s.Ticket) {
			vs.wanted[id] = visit{s.Ticket, s.To, vs.clock.Tick + visitTicks}
		}
	}
}

// update comes before each tick.
func (vs *visits) update() {
	now := vs.clock.Tick
	vs.end(func(v visit) bool { return v.until < now })
	maps.DeleteFunc(vs.summonedAt, func(_, tick uint64) bool { return tick+restTicks <= now })
	for id, v := range ordered.Map(vs.wanted) {
		if e := vs.index.Find(id); e != nil && e.Own {
			vs.obey(e, v)
		}
	}
}

// obey has an entity that is resting stay for the meeting, so that no younger one takes it meanwhile.
func (vs *visits) obey(e *replica.Entry, v visit) {
	_, resting := vs.summonedAt[e.ID]
	if current := vs.of[vs.index.Tree.Top(e)]; v.region == stay || resting && (current.meeting != v.meeting || current.region != v.region) {
		v.region = e.Region
	}
	pinned := vs.pin(e, v)
	if pinned && v.region != e.Region {
		vs.summonedAt[e.ID] = vs.clock.Tick
	}
}

// send has an entity's object be in a region for the next few ticks, unless an older meeting wants it.
func (vs *visits) send(e *replica.Entry, region uint16, t ticket) {
	vs.pin(e, visit{t, region, vs.clock.Tick + visitTicks})
}

func (vs *visits) pin(e *replica.Entry, v visit) bool {
	top := vs.index.Tree.Top(e)
	if old, visiting := vs.of[top]; top == nil || !top.Own || v.region == replica.NoRegion || visiting && old.before(v.ticket) {
		return false
	}
	vs.of[top] = v
	vs.publisher.Readdress(top)
	return true
}

// end lets the objects of some visits go home.
func (vs *visits) end(over func(visit) bool) {
	maps.DeleteFunc(vs.wanted, func(_ uint64, v visit) bool { return over(v) })
	var ended []*replica.Entry
	for top, v := range vs.of {
		if over(v) {
			ended = append(ended, top)
		}
	}
	slices.SortFunc(ended, replica.ByAge)
	for _, top := range ended {
		delete(vs.of, top)
		vs.publisher.Readdress(top)
	}
}
