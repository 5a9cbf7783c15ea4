package events

import (
	"fmt"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// Outbox is one client's events. Each goes in one frame. When the stream of frames restarts, the reliable ones go again
// from the oldest that is not acked.
type Outbox struct {
	// Spent, if it is not nil, counts the bits that are written, by the index of the event's type.
	Spent []uint64

	queue []queued
	names []replication.Name // those of each queued event in turn: the involved, then the references
	// acked counts the reliable events that have left the queue, and sent those that have been in a frame.
	acked, sent uint64
	// next counts those that the stream has carried since it last restarted, or that were acked.
	next uint64
	// size is that of the reliable events, and carried that of those before next.
	size, carried int
	unreliable    int
	// mayInvolve is false if no queued event involves an entity.
	mayInvolve bool
	// older and olderNames count what was queued before the last commit, which is all reliable.
	older, olderNames int

	standing standing
	// heard are the stamps of events that have been acked.
	heard []uint64

	numbers []int
	slots   []snapshot.Slot
	bytes   []byte
}

type queued struct {
	*event
	// withdrawn is set once an entity that it involves has been hidden from the player. One that dies does not set it.
	withdrawn bool
}

// perEvent is about what an event takes in a frame beside its bytes.
const perEvent = 4

func (e *event) reliable() bool { return e.kind == nil || !e.kind.Unreliable }

func (e *event) nameCount() int { return len(e.to.Involved) + len(e.Refs) }

func (e *event) size() int { return len(e.Bytes) + perEvent*(1+len(e.to.Involved)) }

// predates reports a late event from before the player received an entity.
func (e *event) predates(entity ecs.Entity, r *replication.Receiver) bool {
	return e.Tick != 0 && !r.Names.Received(entity, e.Tick) && !slices.Contains(e.Vouched, entity)
}

// Backlog is about how many bytes wait for a frame.
func (o *Outbox) Backlog() int { return o.size - o.carried }

// Restart has all that is not acked sent again.
func (o *Outbox) Restart() { o.next, o.carried = o.acked, 0 }

// Follow queues the last commit's events for a player. It must follow the receiver's own Follow. Past the limits it
// fails, and the client must be disconnected.
func (o *Outbox) Follow(es *Events, r *replication.Receiver) error {
	o.dropUnreliable()
	if o.mayInvolve {
		o.withdrawHidden(es.snap, r)
	}
	o.followStanding(es, r)
	if len(es.committed) > 0 {
		o.addCommitted(es, r)
	}
	if reliable := len(o.queue) - o.unreliable; reliable > message.MaxQueuedEvents || o.size > message.MaxQueuedBytes {
		return fmt.Errorf("%d events of %d bytes wait for it, past the limit of %d events or %d bytes",
			reliable, o.size, message.MaxQueuedEvents, message.MaxQueuedBytes)
	}
	return nil
}

// withdrawHidden decides at the commit that hides an entity, since what becomes of it later is secret.
func (o *Outbox) withdrawHidden(snap *snapshot.Snapshot, r *replication.Receiver) {
	if !slices.ContainsFunc(r.Lost(), func(at snapshot.Slot) bool { return snap.Nodes[at].Alive }) {
		return
	}
	isHidden := func(e ecs.Entity) bool { return snap.SlotOf(e) != 0 && r.IDOf(e) == 0 }
	o.mayInvolve = false
	for i := range o.queue {
		q := &o.queue[i]
		o.mayInvolve = o.mayInvolve || len(q.to.Involved) > 0
		q.withdrawn = q.withdrawn || slices.ContainsFunc(q.to.Involved, isHidden)
	}
}

func (o *Outbox) addCommitted(es *Events, r *replication.Receiver) {
	o.older, o.olderNames = len(o.queue), len(o.names)
	o.numbers = append(append(o.numbers[:0], es.forAll...), dense.At(es.forPlayer, r.Player().Index)...)
	o.slots = append(r.AppendHeld(o.slots[:0], &es.firsts), r.Lost()...)
	for _, first := range o.slots {
		o.numbers = append(o.numbers, es.byFirst.Get(first)...)
	}
	slices.Sort(o.numbers)
	for _, number := range o.numbers {
		o.add(es.committed[number], es, r)
	}
}

// DropKey is Events.DropKey for a key whose fate only this receiver knows.
func (o *Outbox) DropKey(key ecs.Key) { o.add(&event{key: key}, nil, nil) }

func (o *Outbox) add(e *event, es *Events, r *replication.Receiver) {
	start := len(o.names)
	for _, entity := range e.to.Involved {
		name, received := r.Names.Of(entity)
		// The receiver has no name for one that died before any frame could carry its spawn.
		if dead := es.dead[entity]; !received && (dead == 0 || !slices.Contains(r.Lost(), dead)) || e.predates(entity, r) {
			o.names = o.names[:start]
			return
		}
		o.names = append(o.names, name)
	}
	for _, ref := range e.Refs {
		var name replication.Name
		if !e.predates(ref.Entity, r) {
			name, _ = r.Names.Of(ref.Entity)
		}
		o.names = append(o.names, name)
	}
	o.queue, o.mayInvolve = append(o.queue, queued{event: e}), o.mayInvolve || len(e.to.Involved) > 0
	if e.reliable() {
		o.size += e.size()
	} else {
		o.unreliable++
	}
}

// dropUnreliable gives an unreliable event one frame and no more. It looks only at the last commit's events.
func (o *Outbox) dropUnreliable() {
	if o.unreliable == 0 {
		return
	}
	queue, names, rest := o.queue[:o.older], o.names[:o.olderNames], o.names[o.olderNames:]
	for _, e := range o.queue[o.older:] {
		if e.reliable() {
			queue, names = append(queue, e), append(names, rest[:e.nameCount()]...)
		}
		rest = rest[e.nameCount():]
	}
	clear(o.queue[len(queue):])
	o.queue, o.names, o.unreliable = queue, names, 0
}

// ReadAck reads what Inbox.WriteAck wrote.
func (o *Outbox) ReadAck(r *wire.Reader) {
	count, present := message.ReadAck(r)
	if !present {
		return
	}
	if count > o.sent {
		r.Fail(fmt.Errorf("it acked %d events, but was sent %d", count, o.sent))
	}
	if count > o.acked && r.OK() {
		o.acknowledge(count)
	}
}

func (o *Outbox) acknowledge(count uint64) {
	o.dropUnreliable()
	events, names := int(count-o.acked), 0
	for i, e := range o.queue[:events] {
		if uint64(i) < o.next-o.acked {
			o.carried -= e.size()
		}
		o.size, names = o.size-e.size(), names+e.nameCount()
		if e.Stamp != 0 {
			o.heard = append(o.heard, e.Stamp)
		}
	}
	o.acked, o.queue, o.names = count, slices.Delete(o.queue, 0, events), slices.Delete(o.names, 0, names)
	o.next = max(o.next, count)
}

// TakeHeard returns the stamps of the events that were acked since the last call.
func (o *Outbox) TakeHeard() (stamps []uint64) {
	stamps, o.heard = o.heard, nil
	return stamps
}

// Write appends the events' part of the frame, after the entities'. It stops at an event that must wait for room or
// for a spawn. Unless the limit is 0, the first always has room, or one larger than a frame would never go.
func (o *Outbox) Write(w *wire.Writer, limit int, s *schema.Schema, r *replication.Receiver) {
	sent := int(o.next - o.acked)
	if !w.Flag(len(o.queue) > sent && limit > 0) {
		return
	}
	message.WriteSequence(w, o.next)
	names := o.names
	for _, q := range o.queue[:sent] {
		names = names[q.nameCount():]
	}
	for i, q := range o.queue[sent:] {
		own, start := names[:q.nameCount()], w.Len()
		names = names[len(own):]
		written := o.writeEvent(w, q, own, s, r)
		if !written || w.Len() >= limit && (i > 0 || !q.reliable()) {
			w.Rewind(start)
			if q.reliable() {
				break
			}
			continue
		}
		if q.reliable() {
			o.next, o.carried = o.next+1, o.carried+q.size()
		}
		if o.Spent != nil && q.kind != nil {
			o.Spent[q.kind.Index] += uint64(w.Len() - start)
		}
	}
	o.sent = max(o.sent, o.next)
	w.Flag(false)
}

// writeEvent reports false for an event that must wait for the spawn of an entity that it names.
func (o *Outbox) writeEvent(w *wire.Writer, q queued, names []replication.Name, s *schema.Schema, r *replication.Receiver) (ready bool) {
	w.Flag(true)
	if q.withdrawn {
		message.WriteKind(w, s, len(s.Events)+message.SkippedKind)
		return true
	}
	ready = true
	address := func(ecs.Entity) frame.NetID {
		id, spawned := r.Names.Address(names[0])
		names, ready = names[1:], ready && spawned
		return id
	}
	for _, entity := range q.to.Involved {
		address(entity)
	}
	switch {
	case q.kind != nil:
		if q.Stamp != 0 {
			message.WriteKind(w, s, len(s.Events)+message.StampKind)
			w.Bits(q.Stamp, 64)
		}
		message.WriteKind(w, s, q.kind.Index)
		o.bytes = q.AppendFor(o.bytes[:0], address)
		w.Blob(o.bytes)
	case q.builtIn == message.StandingKind:
		message.WriteKind(w, s, len(s.Events)+message.StandingKind)
		w.Uint(uint64(q.to.Team))
		r.WriteID(w, address(q.Refs[0].Entity))
	default:
		message.WriteKind(w, s, len(s.Events)+message.DroppedKeyKind)
		w.Uint(uint64(q.key))
	}
	return ready
}
