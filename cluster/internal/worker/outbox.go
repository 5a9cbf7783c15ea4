package worker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/cluster/internal/replica"
)

// outbox keeps a worker's mail until the worker of its entity has stored what it did. It is logged, and whoever takes
// any of this worker's regions goes on sending it. The entity's marks keep a letter from being read twice.
//
// Each letter names those that were waiting for its entity when it was sent, and is read after them. A parcel brings its
// new worker the last of those that were waiting at the old one, so the order outlasts a handover of the sender.
type outbox struct {
	index  *replica.Index
	mailer *node.Mailer
	clock  *node.Clock
	calm   *node.Calm
	self   uint64

	// queues are by entity.
	queues map[uint64]*mailQueue
	// last is the id of the last letter sent.
	last         letter.ID
	count, bytes int
	// acked has the recent acks, so that a letter that a parcel brings back is not passed to and fro for ever.
	acked map[correspondence]receivedAck
	// These are for the log's next entry.
	sent      [][]byte
	delivered []journal.Ack
}

// The limits past which Tell fails.
const (
	maxUnackedLetters = 1 << 15
	maxUnackedBytes   = 16 << 20
)

// A correspondence is the letters from one sender to one entity.
type correspondence struct{ sender, entity uint64 }

type receivedAck struct{ serial, tick uint64 }

// A mailQueue is the letters for one entity, oldest first.
type mailQueue struct {
	letters []letter.Letter
	// heads are those that no other is known to follow, at most one from each sender.
	heads []head
	// movedAt is the tick of the last ack, or of the first letter.
	movedAt, resendAt uint64
	resends           int
}

// A head has the tick at which it came from another worker, or 0 if this one sent it.
type head struct {
	letter.Letter
	inheritedAt uint64
}

func byAge(a, b letter.Letter) int {
	return cmp.Or(cmp.Compare(a.Tick, b.Tick), cmp.Compare(a.Sender, b.Sender), cmp.Compare(a.Serial, b.Serial))
}

func newOutbox(n *node.Node) *outbox {
	return &outbox{
		index: n.World.Index, mailer: n.Mailer, clock: n.Clock, calm: n.Calm, self: n.Members.Self, last: letter.ID{Sender: n.Members.Self},
		queues: map[uint64]*mailQueue{}, acked: map[correspondence]receivedAck{},
	}
}

func (o *outbox) full() bool { return o.count >= maxUnackedLetters || o.bytes >= maxUnackedBytes }

func (o *outbox) all() (mail [][]byte) {
	for _, q := range ordered.Map(o.queues) {
		for _, l := range q.letters {
			mail = append(mail, l.Bytes())
		}
	}
	return mail
}

// clear leaves the mail to the worker's heirs. It goes on as another sender, since an entity takes any letter for one that it
// has had once it has a later one from the same.
func (o *outbox) clear() {
	if o.last.Serial > 0 {
		o.last = letter.ID{Sender: o.last.Sender + 1}
	}
	clear(o.queues)
	clear(o.acked)
	o.count, o.bytes, o.sent, o.delivered = 0, 0, nil, nil
}

func (o *outbox) takeChanges() (sent [][]byte, delivered []journal.Ack) {
	sent, delivered, o.sent, o.delivered = o.sent, o.delivered, nil, nil
	return sent, delivered
}

// send sends a letter that is read after all that wait for the entity.
func (o *outbox) send(to *replica.Entry, l letter.Letter) letter.Letter {
	o.last.Serial++
	l.Entity, l.Region, l.Tick, l.Sender, l.Serial = to.ID, node.AnyRegion, o.clock.Tick, o.last.Sender, o.last.Serial
	if to.Shown {
		l.Region = to.Region
	}
	q := o.queueOf(to.ID)
	for _, h := range q.heads {
		l.Follows = append(l.Follows, letter.ID{Sender: h.Sender, Serial: h.Serial})
	}
	q.heads = append(q.heads[:0], head{Letter: l})
	o.add(q, l)
	return l
}

// sendAhead is send, and also gives every worker a copy, since any may be handed the entity in this very tick.
// Passed on from its last worker, a hide would come a tick late.
func (o *outbox) sendAhead(to *replica.Entry, l letter.Letter, network *node.Network) {
	l = o.send(to, l)
	l.From, l.Region = o.self, node.AnyRegion
	network.TellWorkers(l)
	o.mailer.Arrived = append(o.mailer.Arrived, l)
}

func (o *outbox) queueOf(entity uint64) *mailQueue {
	if o.queues[entity] == nil {
		o.queues[entity] = &mailQueue{movedAt: o.clock.Tick, resendAt: o.clock.Tick + 2*o.clock.Heartbeat}
	}
	return o.queues[entity]
}

// add keeps, logs and posts a letter, unless the queue has it.
func (o *outbox) add(q *mailQueue, l letter.Letter) {
	at, known := slices.BinarySearchFunc(q.letters, l, byAge)
	if known {
		return
	}
	q.letters, o.sent = slices.Insert(q.letters, at, l), append(o.sent, l.Bytes())
	o.count, o.bytes = o.count+1, o.bytes+len(l.Body)
	if e := o.index.Find(l.Entity); e != nil && e.Shown {
		l.Region = e.Region
	}
	o.post(l)
}

func (o *outbox) post(l letter.Letter) {
	l.From, l.Tick = o.self, o.clock.Tick
	o.mailer.Route(l)
}

// inherit takes mail from another worker, which may go on sending it too, or else has died.
func (o *outbox) inherit(mail [][]byte, died bool) {
	for _, data := range mail {
		l, err := letter.Parse(data)
		if err != nil || !l.IsMail() || l.Serial <= o.acked[correspondence{l.Sender, l.Entity}].serial {
			continue
		}
		l.Suspect = l.Suspect || died && l.Kind == letter.Tell
		q := o.queueOf(l.Entity)
		o.add(q, l)
		if at := slices.IndexFunc(q.heads, func(h head) bool { return h.Sender == l.Sender }); at < 0 {
			q.heads = append(q.heads, head{l, o.clock.Tick})
		} else if q.heads[at].Serial < l.Serial {
			q.heads[at].Letter = l
		}
	}
}

// legacy is the mail that a parcel must bring, if the last of its entities came to this worker at a tick. What has come
// since is left out, or each letter would spread through the whole cluster.
func (o *outbox) legacy(arrivedAt uint64) (mail [][]byte) {
	for _, q := range ordered.Map(o.queues) {
		for _, h := range q.heads {
			if h.inheritedAt <= arrivedAt {
				mail = append(mail, h.Bytes())
			}
		}
	}
	return mail
}

// heads returns the letters that a new one for an entity would follow.
func (o *outbox) heads(e *replica.Entry) []head {
	if q := o.queues[e.ID]; q != nil {
		return q.heads
	}
	return nil
}

func (o *outbox) takeAck(ack journal.Ack) {
	q, before := o.queues[ack.Entity], o.count
	if q == nil {
		return
	}
	covers := func(l letter.Letter) bool { return l.Sender == ack.Sender && l.Serial <= ack.Serial }
	for _, l := range q.letters {
		if covers(l) {
			o.count, o.bytes = o.count-1, o.bytes-len(l.Body)
		}
	}
	if o.count == before {
		return
	}
	q.letters, q.heads = slices.DeleteFunc(q.letters, covers), slices.DeleteFunc(q.heads, func(h head) bool { return covers(h.Letter) })
	q.movedAt, q.resendAt, q.resends = o.clock.Tick, o.clock.Tick+2*o.clock.Heartbeat, 0
	if len(q.letters) == 0 {
		delete(o.queues, ack.Entity)
	}
	o.delivered = append(o.delivered, ack)
	o.acked[correspondence{ack.Sender, ack.Entity}] = receivedAck{ack.Serial, o.clock.Tick}
}

// suspect follows a worker's death, which the handler of any Tell that is under way may have caused.
func (o *outbox) suspect() {
	for _, q := range o.queues {
		for i := range q.letters {
			q.letters[i].Suspect = q.letters[i].Kind == letter.Tell
		}
		for i := range q.heads {
			q.heads[i].Suspect = q.heads[i].Kind == letter.Tell
		}
	}
}

// hasten has all sent again now, since it may have gone to a worker that no longer has its entity.
func (o *outbox) hasten() {
	for _, q := range o.queues {
		q.resendAt = 0
	}
}

// resend also gives up on an entity that is dead, or that no worker has answered for in a long calm.
func (o *outbox) resend() {
	for id, q := range ordered.Map(o.queues) {
		e := o.index.Find(id)
		shown := e != nil && e.Shown
		if o.index.Dead(id) || !shown && o.calm.Passed(o.clock.Timeout, q.movedAt) {
			for len(q.letters) > 0 {
				last := q.letters[len(q.letters)-1]
				o.takeAck(journal.Ack{Sender: last.Sender, Entity: id, Serial: last.Serial})
			}
		} else if o.clock.Tick >= q.resendAt {
			q.resendAt, q.resends = o.clock.Tick+2*o.clock.Heartbeat, q.resends+1
			region := uint16(node.AnyRegion)
			if shown && (e.Own || q.resends%2 == 1) { // a ghost can be wrong about where its entity is
				region = e.Region
			}
			for _, l := range q.letters {
				l.Region = region
				o.post(l)
			}
		}
	}
}

func (o *outbox) sweep() {
	maps.DeleteFunc(o.acked, func(_ correspondence, ack receivedAck) bool { return ack.tick+o.clock.Second < o.clock.Tick })
}
