package worker

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
)

// handover moves entities between regions, in parcels.
type handover struct {
	// Count is of the entities that have left.
	Count uint64

	index     *replica.Index
	format    *replica.Format
	authority *replica.Authority
	regions   *regions
	interest  *interest
	mailbox   *mailbox
	owed      *owedEvents
	leavers   *leavers
	timetable *timetable
	deferred  *deferred
	network   *node.Network
	cursors   *cursors
	clock     *node.Clock
	self      uint64
	// arrived is told of each entity that has become this worker's.
	arrived func(*replica.Entry)
	misuse  func(error)

	tree      []*replica.Entry
	recording []byte
}

type outgoing struct {
	*journal.Parcel
	// legacy is not stored with it, since whoever takes the region gets the whole outbox.
	legacy   journal.Outbox
	resendAt uint64
	// arrivedAt is the last tick at which any of what it has came to this worker.
	arrivedAt uint64
}

// A shipment is the body of a parcel's letter. Its Legacy is what the sender had yet to deliver, and must come before whatever
// the entities do next.
type shipment struct {
	Parcel journal.Parcel
	Legacy journal.Outbox
}

// A receipt says that a parcel is stored as part of the region that it was for.
type receipt struct {
	From, To uint16
	Sequence uint64
}

// mostPerParcel bounds the entities of one, unless a single object has more.
const mostPerParcel = 1 << 14

// A route is from one region to another.
type route struct{ from, to uint16 }

// open reports a route on which something can go now. What is for a region with no worker stays.
func (h *handover) open(way route) bool {
	return h.regions.holds(way.to) || h.regions.find(way.from).Parcels[way.to] == nil && h.network.WorkerOf(way.to) != nil
}

// departures lists the entities that can go now.
func (h *handover) departures() map[route][]*replica.Entry {
	straying, punctual := &h.interest.Straying, h.timetable.open()
	if straying.Len() == 0 {
		return nil
	}
	departures := map[route][]*replica.Entry{}
	for e := range replica.Fetched(slices.Clone(straying.List())) {
		if way := (route{e.Region, h.interest.destination(e)}); way.from == way.to {
			straying.Remove(e)
		} else if (punctual || h.regions.holds(way.to)) && h.open(way) && !h.leavers.ownAny(h.index, e) {
			departures[way] = append(departures[way], e)
		}
	}
	return departures
}

// dispatch sends off some entities, each with all beneath it in its region, and the cursors that other workers want.
// It returns the parcels, which are part of the log's next entry.
func (h *handover) dispatch(departures map[route][]*replica.Entry) (parcels []*outgoing) {
	if len(departures)+len(h.cursors.wanted) == 0 {
		return nil
	}
	packed := map[route]*outgoing{}
	parcelFor := func(way route) *outgoing {
		if packed[way] == nil {
			packed[way] = &outgoing{Parcel: &journal.Parcel{From: way.from, To: way.to, Tick: h.clock.Tick}, resendAt: never}
			parcels = append(parcels, packed[way])
		}
		return packed[way]
	}
	for _, way := range slices.SortedFunc(maps.Keys(departures), func(a, b route) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) }) {
		if h.regions.holds(way.to) {
			h.move(h.objects(departures[way], way), h.regions.find(way.to))
		} else if entries, cargo := h.load(departures[way], way); len(entries) > 0 {
			h.pack(parcelFor(way), entries, cargo)
		}
	}
	for player, to := range ordered.Map(h.cursors.wanted) {
		if r := h.cursors.at[player]; r != nil && !h.regions.holds(to) && h.open(route{r.Number, to}) {
			h.cursors.send(player, parcelFor(route{r.Number, to}).Parcel)
		}
	}
	clear(h.cursors.wanted) // whoever still wants one asks again
	for _, p := range parcels {
		r := h.regions.find(p.From)
		r.Parcels[p.To], r.change().Parcels = p, append(r.change().Parcels, new(*p.Parcel))
		if len(p.Cursors) > 0 { // it is not known when those came
			p.arrivedAt = h.clock.Tick
		}
		if len(p.Cargo) > 0 {
			h.timetable.announce(p)
		}
		h.bequeath(p)
	}
	return parcels
}

func (h *handover) bequeath(p *outgoing) {
	p.legacy = journal.Outbox{Mail: h.mailbox.outbox.legacy(p.arrivedAt), Events: h.owed.legacy(route{p.From, p.To}, p.arrivedAt)}
}

// inherit takes what another worker had yet to deliver, and whether that has died.
func (h *handover) inherit(legacy journal.Outbox, died bool) {
	h.mailbox.outbox.inherit(legacy.Mail, died)
	h.owed.inherit(legacy.Events)
}

func (h *handover) objects(tops []*replica.Entry, way route) (entries []*replica.Entry) {
	taken := map[*replica.Entry]bool{}
	for e := range replica.Fetched(tops) {
		if len(entries) < mostPerParcel && e.Own && e.Region == way.from && h.interest.destination(e) == way.to {
			entries = h.appendObject(entries, e)
		}
	}
	return slices.DeleteFunc(entries, func(e *replica.Entry) bool {
		again := taken[e]
		taken[e] = true
		return again
	})
}

// load encodes the objects that can go whole. One that cannot holds up no other.
func (h *handover) load(tops []*replica.Entry, way route) (entries []*replica.Entry, cargo []byte) {
	entries = h.objects(tops, way)
	cargo = h.records(entries)
	if h.intact(entries) {
		return entries, cargo
	}
	entries = h.objects(slices.DeleteFunc(tops, func(top *replica.Entry) bool {
		object := h.appendObject(nil, top)
		h.records(object)
		return h.authority.LeftOut(object) != nil
	}), way)
	return entries, h.records(entries)
}

// move needs no parcel, since one entry of the log has both regions.
func (h *handover) move(entries []*replica.Entry, to *region) {
	for _, e := range entries {
		h.regions.forget(e)
		h.authority.Move(e, to.Number, to.claim)
		to.Entries.Add(e)
		h.cursors.follow(e, to)
	}
	h.Count += uint64(len(entries))
}

// pack makes ghosts of the entities that leave. A player's cursor goes with the pawn, and to a meeting.
func (h *handover) pack(p *outgoing, entries []*replica.Entry, cargo []byte) {
	p.Holders, p.Cargo = h.holdersOf(entries), cargo
	for e := range replica.Fetched(entries) {
		for _, player := range [...]ecs.PlayerID{e.Players()[1], h.interest.visits[e].Player} {
			if h.cursors.at[player] != nil {
				h.cursors.send(player, p.Parcel)
			}
		}
		p.arrivedAt = max(p.arrivedAt, e.AssumedAt())
		h.authority.Yield(e, p.To)
		h.mailbox.noteLeft(e, p.To)
	}
	h.Count += uint64(len(entries))
}

func (h *handover) appendObject(entries []*replica.Entry, top *replica.Entry) []*replica.Entry {
	h.tree, entries = h.index.Tree.AppendTree(h.tree[:0], top), append(entries, top)
	if len(h.tree) == 1 {
		return entries
	}
	taken := map[*replica.Entry]bool{top: true}
	for _, e := range h.tree[1:] {
		if taken[h.index.Tree.Above(e)] && e.Own && e.Region == top.Region {
			entries, taken[e] = append(entries, e), true
		}
	}
	return entries
}

// records encodes all that goes with the authority over some entities.
func (h *handover) records(entries []*replica.Entry) []byte {
	h.recording = h.recording[:0]
	for e := range replica.Fetched(entries) {
		h.recording = h.authority.AppendRecord(h.recording, e, h.mailbox.marks.save(e))
	}
	return bytes.Clone(h.recording)
}

// intact follows records. It has the tick fail, and reports false, if those left something out.
func (h *handover) intact(entries []*replica.Entry) bool {
	err := h.authority.LeftOut(entries)
	h.misuse(err)
	return err == nil
}

// holdersOf counts this worker, which keeps ghosts of what it gives up.
func (h *handover) holdersOf(entries []*replica.Entry) []uint64 {
	holders := []uint64{h.self}
	for _, e := range entries {
		e.Holders(func(feed *replica.Feed) {
			if !slices.Contains(holders, feed.Node) {
				holders = append(holders, feed.Node)
			}
		})
	}
	return holders
}

// stored sends parcels the moment that they are in the log, since their next worker is waiting.
func (h *handover) stored(parcels []*outgoing, sequence uint64) {
	for _, p := range parcels {
		p.Sequence, p.resendAt = sequence, 0
		if peer := h.network.WorkerOf(p.To); peer != nil {
			peer.Link.Post(h.wrap(p).Bytes())
		}
	}
}

// wrap makes the letter by which a parcel is sent.
func (h *handover) wrap(p *outgoing) letter.Letter {
	l := letter.New(letter.Parcel, 0, shipment{*p.Parcel, p.legacy}, nil)
	p.resendAt = h.clock.Tick + h.clock.Heartbeat*uint64(1+len(l.Body)>>20)
	return l
}

// resend is for the parcels that have had no receipt.
func (h *handover) resend() {
	for _, r := range h.regions.Held {
		for to, p := range ordered.Map(r.Parcels) {
			switch {
			case int(to) >= len(h.regions.ByNumber) || h.clock.Tick < p.resendAt:
			case h.regions.holds(to):
				_ = h.takeParcel(h.wrap(p).Body) // it is this worker's own
			case h.network.WorkerOf(to) != nil:
				h.network.WorkerOf(to).Tell(h.wrap(p))
			}
		}
	}
}

func (h *handover) takeParcel(data []byte) error {
	shipped, err := codec.Unmarshal[shipment](data, nil)
	p := &shipped.Parcel
	var cargo []replica.Record
	if err == nil {
		cargo, err = h.format.ParseRecords(p.Cargo)
	}
	if err != nil || int(max(p.From, p.To)) >= len(h.regions.ByNumber) {
		return cmp.Or(err, codec.ErrMalformed)
	}
	h.timetable.arrive(route{p.From, p.To}, p.Tick)
	// It waits even if its tick is past, since this may be the middle of a packet or the end of a tick.
	h.deferred.add(p.Tick, func() {
		r := h.regions.find(p.To)
		if r == nil {
			return
		}
		if r.received[p.From] < p.Sequence {
			r.received[p.From] = p.Sequence
			r.change().Received = maps.Clone(r.received)
			for _, e := range h.assume(r, cargo, max(p.Sequence, r.claim), p.Holders, false) {
				h.authority.Publisher.Unlogged.Add(e)
			}
			for _, player := range p.Cursors {
				h.cursors.arrive(r, player)
			}
		}
		h.inherit(shipped.Legacy, false)
		h.sendReceipt(receipt{p.From, p.To, p.Sequence})
	})
	return nil
}

// assume makes this worker the authority of some records. died says whether their last one did.
func (h *handover) assume(r *region, records []replica.Record, epoch uint64, holders []uint64, died bool) []*replica.Entry {
	var feeds []*replica.Feed
	for _, id := range holders {
		if p := h.network.Peer(id); p != nil && p.Ready {
			feeds = append(feeds, &p.Feed)
		}
	}
	assumed := h.authority.Assume(records, r.Number, epoch, feeds)
	for _, e := range assumed {
		r.Entries.Add(e)
		delete(h.mailbox.gone, e.ID)
		h.arrived(e)
	}
	for _, record := range records {
		h.mailbox.marks.restore(record, died)
	}
	return assumed
}

// sendReceipt may get nowhere, but the parcel then comes again.
func (h *handover) sendReceipt(r receipt) {
	if h.regions.holds(r.From) {
		h.takeReceipt(r)
	} else {
		h.network.WorkerOf(r.From).Tell(letter.New(letter.Receipt, 0, r, nil))
	}
}

func (h *handover) takeReceipt(got receipt) {
	if r := h.regions.find(got.From); r != nil && r.Parcels[got.To] != nil && r.Parcels[got.To].Sequence == got.Sequence {
		delete(r.Parcels, got.To)
	}
}
