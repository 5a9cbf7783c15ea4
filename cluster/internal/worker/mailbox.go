package worker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/scenes"
)

// mailbox has each letter that reaches a worker read once, after those that it follows, by the worker that has its entity.
type mailbox struct {
	mailer    *node.Mailer
	index     *replica.Index
	scene     *scenes.Scene
	regions   *regions
	clock     *node.Clock
	self      uint64
	loseInput func(ecs.PlayerID)
	network   *node.Network
	directory *node.Directory
	outbox    *outbox
	cursors   *cursors
	marks     *marks

	// acks have the highest serial that each node is to be told of.
	acks map[ackKey]uint64
	// gone has the region that each entity lately left for, and lastLeftAt the tick of the last.
	gone       map[uint64]forwarding
	lastLeftAt uint64
	spare      []letter.Letter
}

// An ackKey has a player in place of the entity for commands.
type ackKey struct{ node, sender, entity uint64 }

type forwarding struct {
	region uint16
	tick   uint64
}

func newMailbox(n *node.Node, regions *regions, outbox *outbox, cursors *cursors, marks *marks, loseInput func(ecs.PlayerID)) *mailbox {
	return &mailbox{
		mailer: n.Mailer, index: n.World.Index, scene: n.Engine.Scene, regions: regions, clock: n.Clock, self: n.Members.Self,
		network: n.Network, directory: n.Directory, outbox: outbox, cursors: cursors, marks: marks,
		loseInput: loseInput, gone: map[uint64]forwarding{}, acks: map[ackKey]uint64{},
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

func (m *mailbox) noteLeft(e *replica.Entry, to uint16) {
	m.gone[e.ID], m.lastLeftAt = forwarding{to, m.clock.Tick}, m.clock.Tick
}

// hasStrayInputs reports one for an entity that has left. Passed on only with the next tick, it would cross a pawn that is coming back.
func (m *mailbox) hasStrayInputs() bool {
	return slices.ContainsFunc(m.mailer.Arrived, func(l letter.Letter) bool {
		_, left := m.gone[l.Entity]
		return left && l.Kind == letter.Input
	})
}

// forward sends on the mail for entities and regions that this worker has given up, waiting inputs included.
func (m *mailbox) forward() {
	for l := range m.take {
		e := m.index.Find(l.Entity)
		if to, left := m.gone[l.Entity]; left {
			l.Region = to.region
		} else if to, sent := m.cursors.sent[l.Player]; sent && l.Kind == letter.Command && (l.Entity == 0 || m.index.Dead(l.Entity)) {
			l.Region, l.Entity = to, 0
			m.mailer.Route(*l)
			continue
		} else if l.Kind == letter.Call && l.Region == node.AnyRegion && e != nil && e.Shown && !e.Own && !m.regions.holds(e.Region) {
			// It was sent to all workers, so its entity's has it too, and it counts here only if the entity is about to come.
			if l.Tick >= m.clock.Tick {
				m.keep(l)
			}
			continue
		} else if e != nil && e.Shown && (l.Region == node.AnyRegion || m.waited(l)) {
			l.Region = e.Region
		}
		switch {
		case e != nil && e.Own, l.From != 0 && len(m.regions.Held) > 0 && (m.index.Dead(l.Entity) || l.Entity == 0):
			m.keep(l)
		case l.Region != node.AnyRegion && !m.mailer.Expire(*l):
			m.mailer.Route(*l)
		}
	}
	clear(m.cursors.sent)
}

// read passes on the letters that are due, once ready agrees. What is early, or whose entity has not yet come, stays.
func (m *mailbox) read(ready func(*letter.Letter) bool, handle func(*letter.Letter)) {
	m.forward()
	for progress := true; progress; {
		overtaken := false
		progress = false
		for l := range m.take {
			switch found := m.judge(l); {
			case found == due && ready(l):
				m.noteHeard(l)
				handle(l)
				progress = progress || overtaken
			case found == done:
				m.ack(l)
			case found == tooLate:
				m.loseInput(l.Player)
			case found == void, l.From != 0 && m.waited(l): // its keeper has sent it again by now
			default:
				overtaken = overtaken || found == outOfTurn
				m.keep(l)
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
	// done has been read before, or never will be. void needs no ack.
	done
	void
)

func (m *mailbox) judge(l *letter.Letter) verdict {
	e := m.index.Find(l.Entity)
	here := e != nil && e.Own && m.scene.Alive(e.Entity)
	nowhere := !here && (l.Entity == 0 || m.index.Dead(l.Entity) || e != nil && e.Own)
	switch {
	case l.Kind == letter.Command && m.directory.Presume(l.Player) == nil:
		return void
	case l.Kind == letter.Command && here:
		return m.cursors.judge(l)
	case l.Kind == letter.Command && nowhere:
		return m.judgeUnanchored(l)
	case l.Kind >= letter.Join && (here || nowhere || m.waited(l)):
		return due
	case nowhere && l.From != 0:
		return done
	case nowhere:
		return void
	case !here:
		return early // until it expires
	case l.Kind == letter.Input && m.waited(l):
		return tooLate
	case l.Kind == letter.Input && l.Tick > m.clock.Tick:
		return early
	case l.Kind == letter.Input:
		return due
	}
	switch {
	case l.Serial <= m.marks.find(e, l.Sender).Serial:
		return done
	case slices.ContainsFunc(l.Follows, func(id letter.ID) bool { return id.Serial > m.marks.find(e, id.Sender).Serial }):
		return outOfTurn
	}
	return due
}

// judgeUnanchored has a command that is for no living entity handled where the cursor is, since that follows the pawn.
// Its gateway may only not have heard of the pawn yet.
func (m *mailbox) judgeUnanchored(l *letter.Letter) verdict {
	if cursor, here := m.cursors.find(l.Player); here {
		return place(startOf(l), cursor)
	}
	if l.Region != node.AnyRegion {
		l.Region, l.Entity = node.AnyRegion, 0
		m.network.TellWorkers(*l)
	}
	return void
}

// callCursors asks for those that the waiting commands need, without waiting for a tick.
func (m *mailbox) callCursors() {
	for i := range m.mailer.Arrived {
		if l := &m.mailer.Arrived[i]; l.Kind == letter.Command {
			m.judge(l)
		}
	}
}

func (m *mailbox) noteHeard(l *letter.Letter) {
	switch {
	case l.From == 0:
		return
	case l.Kind == letter.Command:
		m.cursors.advance(l)
	default:
		m.marks.advance(l)
	}
	m.ack(l)
}

func (m *mailbox) ack(l *letter.Letter) {
	key := ackKey{l.From, l.Sender, l.Entity}
	if l.Kind == letter.Command {
		key.entity = uint64(l.Player)
	}
	m.acks[key] = max(m.acks[key], l.Serial)
}

// sendAcks ends a tick. Like all else, they leave once it is stored.
func (m *mailbox) sendAcks() {
	if len(m.acks) == 0 {
		return
	}
	byNode := map[uint64][]journal.Ack{}
	for key, serial := range m.acks {
		byNode[key.node] = append(byNode[key.node], journal.Ack{Sender: key.sender, Entity: key.entity, Serial: serial})
	}
	clear(m.acks)
	for _, acks := range byNode {
		slices.SortFunc(acks, func(a, b journal.Ack) int {
			return cmp.Or(cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.Sender, b.Sender))
		})
	}
	for _, ack := range byNode[m.self] {
		m.outbox.takeAck(ack)
	}
	for id, acks := range byNode {
		m.network.Peer(id).Tell(letter.New(letter.Acks, 0, acks, nil))
	}
}

// caughtUp reports an entity of this worker's that has had all the letters that a new one would follow.
func (m *mailbox) caughtUp(e *replica.Entry) bool {
	return e.Own && !slices.ContainsFunc(m.outbox.heads(e), func(h head) bool { return h.Serial > m.marks.find(e, h.Sender).Serial })
}

func (m *mailbox) sweep() {
	maps.DeleteFunc(m.gone, func(_ uint64, f forwarding) bool { return f.tick+m.clock.Timeout < m.clock.Tick })
	m.marks.sweep()
}
