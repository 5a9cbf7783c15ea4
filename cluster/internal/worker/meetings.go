package worker

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
)

// meetings brings the entity that a letter is for, its subject, and all that the letter names to one worker, so that the
// handler has authority over them all. An entity goes by an ordinary handover, and is simulated wherever it is.
//
// The subject goes to the others, so that being named costs an entity nothing. For a player who has no entity, the cursor
// goes. Only if the others are on several workers are some of them summoned. All go home at the end of the tick in which they met.
type meetings struct {
	index     *replica.Index
	publisher *replica.Publisher
	regions   *regions
	cursors   *cursors
	network   *node.Network
	clock     *node.Clock
	calm      *node.Calm

	// visits say in which region an object must be for now, by its top.
	visits map[*replica.Entry]visit
	// These are by id. arrivedAt and summonedAt have the tick at which an entity lately came, and was lately summoned.
	arrivedAt, summonedAt map[uint64]uint64
	whereabouts           map[uint64]forwarding
	waits                 map[waitKey]wait
}

// A visit lasts until a tick. Of two meetings that want one entity, that of the lower subject has it.
type visit struct {
	region         uint16
	until, subject uint64
}

type waitKey struct {
	subject, sender, serial uint64
}

// A wait began in one tick, and was last looked at in another.
type wait struct{ began, last uint64 }

// A summons asks for an entity to come to a region, or only for its whereabouts.
type summons struct {
	Entity, Subject uint64
	To              uint16
	Come            bool
}

// A sighting answers the latter.
type sighting struct {
	Entity uint64
	Region uint16
}

const (
	// mostNamed is how many entities one meeting gathers. Any more that are on other workers read as empty.
	mostNamed = 64
	// visitTicks is how long a visit outlasts the last time that it was asked for.
	visitTicks = 3
	// restTicks is the least time from one summons of an entity to the next.
	restTicks = 8
)

func newMeetings(n *node.Node, publisher *replica.Publisher, regions *regions, cursors *cursors) *meetings {
	return &meetings{
		index: n.World.Index, publisher: publisher, regions: regions, cursors: cursors, network: n.Network, clock: n.Clock, calm: n.Calm,
		visits: map[*replica.Entry]visit{}, arrivedAt: map[uint64]uint64{}, summonedAt: map[uint64]uint64{},
		whereabouts: map[uint64]forwarding{}, waits: map[waitKey]wait{},
	}
}

// ready reports that all are here, or that those that are not have not come in two seconds of calm. subject may be nil.
// It keeps them together until the letter is admitted.
func (ms *meetings) ready(l *letter.Letter, subject *replica.Entry, named []uint64, admitted func() bool) bool {
	var here []*replica.Entry
	var missing []uint64
	for _, id := range named[:min(len(named), mostNamed)] {
		if e := ms.index.Find(id); e != nil && e.Own {
			here = append(here, e)
		} else if !ms.index.Dead(id) {
			missing = append(missing, id)
		}
	}
	key, now := waitKey{l.Entity, l.Sender, l.Serial}, ms.clock.Tick
	w, waiting := ms.waits[key]
	if len(missing) == 0 || waiting && ms.calm.Passed(2*ms.clock.Second, w.began) {
		if !admitted() {
			ms.hold(l.Entity, append(here, subject))
			return false
		}
		delete(ms.waits, key)
		ms.adjourn(l.Entity)
		return true
	}
	if w.last != now {
		ms.waits[key] = wait{cmp.Or(w.began, now), now}
		ms.convene(l, subject, here, missing)
	}
	return false
}

func (ms *meetings) convene(l *letter.Letter, subject *replica.Entry, here []*replica.Entry, missing []uint64) {
	stays := func(e *replica.Entry) bool {
		return subject == nil || ms.index.Tree.Top(e) != ms.index.Tree.Top(subject)
	}
	if !slices.ContainsFunc(here, stays) {
		ms.travel(l.Player, subject, missing[0])
		return
	}
	host := cmp.Or(subject, here[0]).Region
	ms.hold(l.Entity, append(here, subject))
	for _, wanted := range missing {
		ms.summon(summons{Entity: wanted, Subject: l.Entity, To: host, Come: true})
	}
}

// hold keeps some entities where they are. Any may be nil.
func (ms *meetings) hold(subject uint64, entries []*replica.Entry) {
	for _, e := range entries {
		if e != nil {
			ms.pin(e, e.Region, subject)
		}
	}
}

func (ms *meetings) travel(player ecs.PlayerID, subject *replica.Entry, to uint64) {
	region, known := ms.regionOf(to)
	if !known {
		ms.summon(summons{Entity: to})
		return
	} else if subject == nil {
		ms.cursors.wanted[player] = region
		return
	}
	// Two that name each other would change places for ever, so one that has just come leaves only in some ticks.
	const scramble = 0x9e3779b97f4a7c15
	_, lately := ms.arrivedAt[subject.ID]
	if !lately || bits.RotateLeft64((subject.ID*scramble+ms.clock.Tick)*scramble, 1)&1 == 0 {
		ms.pin(subject, region, subject.ID)
	}
}

func (ms *meetings) regionOf(id uint64) (region uint16, known bool) {
	if e := ms.index.Find(id); e != nil && e.Shown {
		return e.Region, int(e.Region) < len(ms.regions.ByNumber)
	}
	found, known := ms.whereabouts[id]
	return found.region, known
}

func (ms *meetings) summon(s summons) {
	l := letter.New(letter.Summons, 0, s, nil)
	if region, known := ms.regionOf(s.Entity); known {
		ms.network.WorkerOf(region).Tell(l)
	} else {
		ms.network.TellWorkers(l)
	}
}

func (ms *meetings) takeSummons(from *node.Peer, s summons) {
	e := ms.index.Find(s.Entity)
	_, resting := ms.summonedAt[s.Entity]
	switch {
	case e == nil || !e.Own || e.Region == replica.NoRegion || int(s.To) >= len(ms.regions.ByNumber):
	case !s.Come:
		from.Tell(letter.New(letter.Whereabouts, 0, sighting{e.ID, e.Region}, nil))
	case !resting && ms.pin(e, s.To, s.Subject):
		ms.summonedAt[e.ID] = ms.clock.Tick
	}
}

func (ms *meetings) takeSighting(s sighting) {
	if int(s.Region) < len(ms.regions.ByNumber) {
		ms.whereabouts[s.Entity] = forwarding{s.Region, ms.clock.Tick}
	}
}

// pin has an entity's object be in a region, unless another meeting comes first.
func (ms *meetings) pin(e *replica.Entry, region uint16, subject uint64) bool {
	top := ms.index.Tree.Top(e)
	if v, visiting := ms.visits[top]; top == nil || !top.Own || visiting && v.subject < subject {
		return false
	}
	ms.visits[top] = visit{region, ms.clock.Tick + visitTicks, subject}
	ms.publisher.Readdress(top)
	return true
}

func (ms *meetings) adjourn(subject uint64) {
	ms.endVisits(func(v visit) bool { return v.subject == subject })
}

func (ms *meetings) endVisits(over func(visit) bool) {
	var ended []*replica.Entry
	for top, v := range ms.visits {
		if over(v) {
			ended = append(ended, top)
		}
	}
	slices.SortFunc(ended, replica.ByAge)
	for _, top := range ended {
		delete(ms.visits, top)
		ms.publisher.Readdress(top)
	}
}

// expire comes before each tick.
func (ms *meetings) expire() {
	now := ms.clock.Tick
	ms.endVisits(func(v visit) bool { return v.until < now })
	rested := func(_, tick uint64) bool { return tick+restTicks <= now }
	maps.DeleteFunc(ms.arrivedAt, rested)
	maps.DeleteFunc(ms.summonedAt, rested)
	maps.DeleteFunc(ms.whereabouts, func(_ uint64, f forwarding) bool { return f.tick+visitTicks < now })
	maps.DeleteFunc(ms.waits, func(_ waitKey, w wait) bool { return w.last+ms.clock.Second < now })
}

// names collects the ids in a value, as its codec.Refs.
type names []uint64

func (*names) RefID(ecs.Entity) uint64 { return 0 }

func (ns *names) RefEntity(id uint64) ecs.Entity {
	if id != 0 && !slices.Contains(*ns, id) && len(*ns) < mostNamed {
		*ns = append(*ns, id)
	}
	return ecs.Entity{}
}

// ownOnly reads any entity that this worker does not simulate as empty.
type ownOnly struct{ *replica.Index }

func (o ownOnly) RefEntity(id uint64) ecs.Entity {
	if e := o.Find(id); e != nil && e.Own {
		return o.Index.RefEntity(id)
	}
	return ecs.Entity{}
}
