package worker

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/cluster/internal/replica"
)

// outbox keeps a worker's mail until the worker of its entity has stored what it did. It is logged, and whoever takes
// any of this worker's regions goes on sending it. The entity's marks keep a letter from being read twice.
type outbox struct {
	index  *replica.Index
	mailer *node.Mailer
	clock  *node.Clock
	calm   *calm
	self   uint64

	queues       mailQueues
	serial       uint64
	count, bytes int
	// These are for the log's next entry.
	sent      [][]byte
	delivered []journal.Ack
}

// The limits past which Tell fails.
const (
	maxUnackedLetters = 1 << 15
	maxUnackedBytes   = 16 << 20
)

// mailQueues are by entity.
type mailQueues map[uint64]*mailQueue

// A mailQueue is the letters for one entity, oldest first.
type mailQueue struct {
	letters []letter.Letter
	// posted counts those that are on their way. movedAt is the tick of the last ack, or of the first letter.
	posted            int
	movedAt, resendAt uint64
	resends           int
}

func (q *mailQueue) lastOfFirstSender() (serial uint64) {
	for _, l := range q.letters {
		if l.Sender == q.letters[0].Sender {
			serial = l.Serial
		}
	}
	return serial
}

// merge adds encoded letters that were stored, some of which may be there already.
func (qs mailQueues) merge(mail [][]byte, now uint64) {
	for _, data := range mail {
		if l, err := letter.Parse(data); err == nil {
			q := qs.of(l.Entity, now)
			q.letters, q.posted = append(q.letters, l), 0
		}
	}
	order := func(a, b letter.Letter) int {
		return cmp.Or(cmp.Compare(a.Tick, b.Tick), cmp.Compare(a.Sender, b.Sender), cmp.Compare(a.Serial, b.Serial))
	}
	for _, q := range qs {
		slices.SortFunc(q.letters, order)
		q.letters = slices.CompactFunc(q.letters, func(a, b letter.Letter) bool { return order(a, b) == 0 })
	}
}

func (qs mailQueues) of(entity, now uint64) *mailQueue {
	if qs[entity] == nil {
		qs[entity] = &mailQueue{movedAt: now}
	}
	return qs[entity]
}

// remove returns how many letters an ack was news for, and their bytes.
func (qs mailQueues) remove(ack journal.Ack) (count, bytes int) {
	q := qs[ack.Entity]
	if q == nil {
		return 0, 0
	}
	q.letters = slices.DeleteFunc(q.letters, func(l letter.Letter) bool {
		acked := l.Sender == ack.Sender && l.Serial <= ack.Serial
		if acked {
			count, bytes = count+1, bytes+len(l.Body)
		}
		return acked
	})
	q.posted = max(q.posted-count, 0)
	if len(q.letters) == 0 {
		delete(qs, ack.Entity)
	}
	return count, bytes
}

func (qs mailQueues) encode() (mail [][]byte) {
	for _, q := range ordered.Map(qs) {
		for _, l := range q.letters {
			mail = append(mail, l.Bytes())
		}
	}
	return mail
}

// undelivered is what is left of an outbox that was stored. Any goroutine may call it.
func undelivered(sent journal.Outbox, delivered journal.Delivered) journal.Outbox {
	queues := mailQueues{}
	queues.merge(sent.Mail, 0)
	for _, ack := range delivered.Mail {
		queues.remove(ack)
	}
	return journal.Outbox{Mail: queues.encode(), Events: unheard(sent.Events, delivered.Events)}
}

func (o *outbox) full() bool { return o.count >= maxUnackedLetters || o.bytes >= maxUnackedBytes }

func (o *outbox) all() [][]byte { return o.queues.encode() }

func (o *outbox) clear() {
	clear(o.queues)
	o.count, o.bytes, o.sent, o.delivered = 0, 0, nil, nil
}

func (o *outbox) takeChanges() (sent [][]byte, delivered []journal.Ack) {
	sent, delivered, o.sent, o.delivered = o.sent, o.delivered, nil, nil
	return sent, delivered
}

// inherit takes the mail of a region's last worker.
func (o *outbox) inherit(mail [][]byte) {
	o.queues.merge(mail, o.clock.Tick)
	o.count, o.bytes = 0, 0
	for _, q := range o.queues {
		for _, l := range q.letters {
			o.count, o.bytes = o.count+1, o.bytes+len(l.Body)
		}
	}
}

// send sends a letter after all others that wait for the entity.
func (o *outbox) send(to *replica.Entry, l letter.Letter) {
	o.serial++
	l.Entity, l.Tick, l.Sender, l.Serial = to.ID, o.clock.Tick, o.self, o.serial
	q := o.queues.of(to.ID, o.clock.Tick)
	q.letters, o.sent = append(q.letters, l), append(o.sent, l.Bytes())
	o.count, o.bytes = o.count+1, o.bytes+len(l.Body)
	o.post(q, to)
}

// post stops where the sender changes, since only one sender's letters can be put in order when they arrive.
func (o *outbox) post(q *mailQueue, to *replica.Entry) {
	if q.posted == 0 {
		q.resendAt = o.clock.Tick + 2*o.clock.Heartbeat
	}
	for ; q.posted < len(q.letters) && q.letters[q.posted].Sender == q.letters[0].Sender; q.posted++ {
		l := q.letters[q.posted]
		l.From = o.self
		if q.posted > 0 {
			l.After = q.letters[q.posted-1].Serial
		}
		o.mailer.Send(to, l)
	}
}

// sendAhead gives every worker a copy of the letter just sent, since any may be handed the entity in this very tick.
// Passed on from its last worker, a hide would come a tick late.
func (o *outbox) sendAhead(to *replica.Entry, network *node.Network) {
	q := o.queues[to.ID]
	if q.posted < len(q.letters) {
		return
	}
	l := q.letters[q.posted-1]
	l.From, l.Region = o.self, node.AnyRegion
	if q.posted > 1 {
		l.After = q.letters[q.posted-2].Serial
	}
	network.TellWorkers(l)
	o.mailer.Arrived = append(o.mailer.Arrived, l)
}

// last returns the newest letter that waits for an entity, or nil.
func (o *outbox) last(e *replica.Entry) *letter.Letter {
	if q := o.queues[e.ID]; q != nil {
		return &q.letters[len(q.letters)-1]
	}
	return nil
}

func (o *outbox) takeAck(ack journal.Ack) {
	count, bytes := o.queues.remove(ack)
	if count == 0 {
		return
	}
	o.count, o.bytes, o.delivered = o.count-count, o.bytes-bytes, append(o.delivered, ack)
	if q := o.queues[ack.Entity]; q != nil {
		q.movedAt, q.resendAt = o.clock.Tick, o.clock.Tick+2*o.clock.Heartbeat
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
		to := o.index.Find(id)
		if to == nil {
			to = &replica.Entry{Identity: replica.Identity{ID: id}}
		}
		if o.index.Dead(id) || !to.Shown && o.calm.passed(o.clock.Timeout, q.movedAt) {
			o.takeAck(journal.Ack{Sender: q.letters[0].Sender, Entity: id, Serial: q.lastOfFirstSender()})
			continue
		}
		if o.clock.Tick >= q.resendAt {
			q.posted, q.resends = 0, q.resends+1
			if q.resends%2 == 0 && !to.Own { // a ghost can be wrong about where its entity is
				to = &replica.Entry{Identity: to.Identity}
			}
		}
		o.post(q, to)
	}
}
