package worker

import (
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/scenes"
)

// mailbox has each letter that reaches a worker read once, in its sender's order, by the worker that has its entity.
type mailbox struct {
	mailer    *node.Mailer
	index     *replica.Index
	scene     *scenes.Scene
	regions   *regions
	clock     *node.Clock
	self      uint64
	loseInput func(ecs.PlayerID)

	// heard has the last letter from each sender, for the entities that have had some lately.
	heard map[*replica.Entry][]node.Mark
	// gone has the region that each entity lately left for.
	gone  map[uint64]forwarding
	spare []letter.Letter
}

type forwarding struct {
	region uint16
	tick   uint64
}

func newMailbox(n *node.Node, regions *regions, loseInput func(ecs.PlayerID)) *mailbox {
	return &mailbox{
		mailer: n.Mailer, index: n.World.Index, scene: n.Engine.Scene, regions: regions, clock: n.Clock, self: n.Members.Self,
		loseInput: loseInput, heard: map[*replica.Entry][]node.Mark{}, gone: map[uint64]forwarding{},
	}
}

// take empties the mail, and visits what was there.
func (m *mailbox) take(yield func(*letter.Letter) bool) {
	waiting := m.mailer.Arrived
	m.mailer.Arrived, m.spare = m.spare[:0], nil
	for i := 0; i < len(waiting) && yield(&waiting[i]); i++ {
	}
	clear(waiting)
	m.spare = waiting
}

func (m *mailbox) keep(l *letter.Letter) { m.mailer.Arrived = append(m.mailer.Arrived, *l) }

func (m *mailbox) waited(l *letter.Letter) bool { return l.Tick+m.clock.Second <= m.clock.Tick }

// forward sends on the mail for entities and regions that this worker has given up, waiting inputs included.
func (m *mailbox) forward() {
	for l := range m.take {
		e := m.index.Find(l.Entity)
		if to, left := m.gone[l.Entity]; left {
			l.Region = to.region
		} else if e != nil && e.Shown && (l.Region == node.AnyRegion || m.waited(l)) {
			l.Region = e.Region
		}
		switch {
		case e != nil && e.Own, l.Region == node.AnyRegion && m.regions.changing > 0: // a claim may be about to bring its entity
			m.keep(l)
		case l.Region != node.AnyRegion && !m.mailer.Expire(*l):
			m.mailer.Route(*l)
		}
	}
}

// read passes on the letters that are due. What is early, or whose entity has not yet come, stays.
func (m *mailbox) read(handle func(*letter.Letter)) {
	m.forward()
	for progress := true; progress; {
		overtaken := false
		progress = false
		for l := range m.take {
			switch m.judge(l) {
			case due:
				m.noteHeard(l)
				handle(l)
				progress = progress || overtaken
			case outOfTurn:
				overtaken = true
				m.keep(l)
			case early:
				m.keep(l)
			case tooLate:
				m.loseInput(l.Player)
			case void:
			}
		}
	}
}

type verdict uint8

const (
	due verdict = iota
	early
	outOfTurn
	tooLate
	void
)

func (m *mailbox) judge(l *letter.Letter) verdict {
	e, waited := m.index.Find(l.Entity), m.waited(l)
	if e == nil || !e.Own || !m.scene.Alive(e.Entity) {
		switch dead := m.index.Dead(l.Entity) || e != nil && e.Own; {
		case l.Entity != 0 && !dead && !waited:
			return early
		case l.Kind == letter.Command || l.Kind >= letter.Join:
			return due
		case dead || l.Entity == 0:
			return void
		}
		return early // until it expires
	}
	last := m.lastHeard(e, l.Sender)
	switch {
	case l.Kind == letter.Input && waited:
		return tooLate
	case l.Kind != letter.Input && l.Serial <= last:
		return void
	case l.Kind == letter.Input && l.Tick > m.clock.Tick:
		return early
	case l.After > last && !waited:
		return outOfTurn
	}
	return due
}

func (m *mailbox) noteHeard(l *letter.Letter) {
	if e := m.index.Find(l.Entity); l.Kind != letter.Input && e != nil && e.Own {
		others := slices.DeleteFunc(m.heard[e], func(mark node.Mark) bool { return mark.Sender == l.Sender })
		m.heard[e] = append(others, node.Mark{Sender: l.Sender, Serial: l.Serial, Tick: m.clock.Tick})
	}
}

func (m *mailbox) lastHeard(e *replica.Entry, sender uint64) uint64 {
	for _, mark := range m.heard[e] {
		if mark.Sender == sender {
			return mark.Serial
		}
	}
	return 0
}

// caughtUp reports an entity of this worker's that has had all that this worker mailed while it was a ghost.
func (m *mailbox) caughtUp(e *replica.Entry) bool {
	sent := m.mailer.LastSent(e)
	return e.Own && (sent == 0 || sent <= m.lastHeard(e, m.self))
}

// save returns the Mail of an entity's record.
func (m *mailbox) save(e *replica.Entry) []byte {
	if heard := m.heard[e]; heard != nil {
		return codec.Marshal(nil, new(heard), nil)
	}
	return nil
}

// restore takes the Mail of a record that has just been assumed.
func (m *mailbox) restore(record replica.Record) {
	if len(record.Mail) == 0 {
		return
	}
	heard, err := codec.Unmarshal[[]node.Mark](record.Mail, nil)
	if e := m.index.Find(record.ID); err == nil && e != nil && e.Own && m.heard[e] == nil {
		m.heard[e] = heard
	}
}

func (m *mailbox) forget(e *replica.Entry) { delete(m.heard, e) }

func (m *mailbox) sweep() {
	now, timeout := m.clock.Tick, 2*m.clock.Timeout
	if now < m.mailer.SparedUntil {
		return
	}
	maps.DeleteFunc(m.gone, func(_ uint64, f forwarding) bool { return f.tick+timeout < now })
	for e, heard := range m.heard {
		m.heard[e] = slices.DeleteFunc(heard, func(mark node.Mark) bool { return mark.Tick+node.MarkSeconds*m.clock.Second+timeout < now })
		if len(m.heard[e]) == 0 {
			delete(m.heard, e)
		}
	}
}
