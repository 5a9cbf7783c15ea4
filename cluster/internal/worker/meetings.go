package worker

import (
	"cmp"
	"maps"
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
	index   *replica.Index
	regions *regions
	visits  *visits
	cursors *cursors
	network *node.Network
	clock   *node.Clock
	calm    *node.Calm

	// whereabouts are by id, of entities that are too far away to be ghosts.
	whereabouts map[uint64]forwarding
	waits       map[meeting]wait
}

// A wait has the ticks at which it began, was last looked at, and last knew where to find any that it lacks.
type wait struct{ since, last, foundAt uint64 }

// A sighting has no region if its entity is dead.
type sighting struct {
	Entity uint64
	Region uint16
}

const (
	// gatheredPerTick bounds what one player sets in motion: a meeting first waits a tick for each so many that it lacks.
	gatheredPerTick = 64
	// quietTicks is how long a meeting summons only from the workers that it takes to have its entities, and not from all.
	quietTicks = 4
)

// ready reports that all are here, but for those that are dead or cannot come. subject may be nil.
// It keeps them together until the letter is admitted.
func (ms *meetings) ready(l *letter.Letter, subject *replica.Entry, named []uint64, admitted func() bool) bool {
	key, now := meeting{l.Player, l.Sender, l.Serial}, ms.clock.Tick
	w := ms.waits[key]
	l.Since = min(cmp.Or(l.Since, now), cmp.Or(w.since, now))
	t := ticket{l.Since, key}
	here, missing := ms.divide(named)
	start := t.Since + uint64(len(missing)/gatheredPerTick)
	if w.last == 0 || now < start || slices.ContainsFunc(missing, ms.located) {
		w.foundAt = now
	}
	ms.waits[key] = wait{t.Since, now, w.foundAt}
	switch lacking := len(missing) > 0 && !ms.calm.Passed(2*ms.clock.Second, w.foundAt) && !ms.calm.Passed(ms.clock.Timeout, start); {
	case lacking && w.last != now && now >= start:
		ms.convene(t, subject, here, missing, now >= start+quietTicks)
	case lacking:
	case !admitted():
		ms.hold(t, append(here, subject))
	default:
		delete(ms.waits, key)
		ms.visits.end(func(v visit) bool { return v.meeting == key })
		return true
	}
	return false
}

// divide leaves out the dead.
func (ms *meetings) divide(named []uint64) (here []*replica.Entry, missing []uint64) {
	for _, id := range named {
		if e := ms.index.Find(id); e != nil && e.Own {
			here = append(here, e)
		} else if !ms.index.Dead(id) && ms.whereabouts[id].region != replica.NoRegion {
			missing = append(missing, id)
		}
	}
	return here, missing
}

func (ms *meetings) convene(t ticket, subject *replica.Entry, here []*replica.Entry, missing []uint64, overdue bool) {
	stays := func(e *replica.Entry) bool {
		return subject == nil || ms.index.Tree.Top(e) != ms.index.Tree.Top(subject)
	}
	s := summons{Ticket: t, Entities: missing, To: stay, Answer: overdue}
	ms.hold(t, append(here, subject))
	if slices.ContainsFunc(here, stays) {
		s.To = cmp.Or(subject, here[0]).Region
	} else if first := slices.IndexFunc(missing, ms.located); first >= 0 {
		ms.travel(t, subject, missing[first])
	}
	ms.summon(s)
}

// hold keeps some entities where they are. Any may be nil.
func (ms *meetings) hold(t ticket, entries []*replica.Entry) {
	for _, e := range entries {
		if e != nil {
			ms.visits.send(e, e.Region, t)
		}
	}
}

func (ms *meetings) travel(t ticket, subject *replica.Entry, to uint64) {
	if region, _ := ms.regionOf(to); subject == nil {
		ms.cursors.wanted[t.Player] = region
	} else {
		ms.visits.send(subject, region, t)
	}
}

func (ms *meetings) regionOf(id uint64) (region uint16, known bool) {
	if e := ms.index.Find(id); e != nil && e.Shown {
		return e.Region, int(e.Region) < len(ms.regions.ByNumber)
	}
	found, known := ms.whereabouts[id]
	return found.region, known
}

func (ms *meetings) located(id uint64) bool {
	_, known := ms.regionOf(id)
	return known
}

// summon counts on this worker too, since two entities that name each other change places.
func (ms *meetings) summon(s summons) {
	ms.visits.take(s)
	workers := map[*node.Peer]bool{}
	for _, id := range s.Entities {
		if region, known := ms.regionOf(id); known {
			workers[ms.network.WorkerOf(region)] = true
		} else {
			s.Answer = true
		}
	}
	data := letter.New(letter.Summons, 0, s, nil).Bytes()
	for _, p := range ms.network.Peers {
		if !p.Gateway && (s.Answer || workers[p]) {
			p.Post(data)
		}
	}
}

func (ms *meetings) takeSummons(from *node.Peer, s summons) {
	if s.To == stay || int(s.To) < len(ms.regions.ByNumber) {
		ms.visits.take(s)
	}
	if !s.Answer {
		return
	}
	var found []sighting
	for _, id := range s.Entities {
		if e := ms.index.Find(id); e != nil && e.Own && e.Region != replica.NoRegion {
			found = append(found, sighting{id, e.Region})
		} else if ms.index.Dead(id) {
			found = append(found, sighting{id, replica.NoRegion})
		}
	}
	if len(found) > 0 {
		from.Tell(letter.New(letter.Whereabouts, 0, found, nil))
	}
}

func (ms *meetings) takeSightings(found []sighting) {
	for _, s := range found {
		if s.Region == replica.NoRegion || int(s.Region) < len(ms.regions.ByNumber) {
			ms.whereabouts[s.Entity] = forwarding{s.Region, ms.clock.Tick}
		}
	}
}

// expire comes before each tick.
func (ms *meetings) expire() {
	now := ms.clock.Tick
	maps.DeleteFunc(ms.whereabouts, func(_ uint64, f forwarding) bool { return f.tick+visitTicks < now })
	maps.DeleteFunc(ms.waits, func(_ meeting, w wait) bool { return w.last+ms.clock.Second < now })
}

// names collects the ids in a value, as its codec.Refs.
type names struct {
	ids  []uint64
	seen map[uint64]bool
}

func (*names) RefID(ecs.Entity) uint64 { return 0 }

func (ns *names) RefEntity(id uint64) ecs.Entity {
	if ns.seen == nil {
		ns.seen = map[uint64]bool{0: true}
	}
	if !ns.seen[id] {
		ns.seen[id], ns.ids = true, append(ns.ids, id)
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
