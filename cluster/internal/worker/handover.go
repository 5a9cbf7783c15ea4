package worker

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/codec"
)

// handover moves entities between regions, in parcels.
type handover struct {
	// Count is of the entities that have left.
	Count uint64

	index     *replica.Index
	authority *replica.Authority
	regions   *regions
	interest  *interest
	mailbox   *mailbox
	deferred  *deferred
	network   *node.Network
	store     *store.Store
	clock     *node.Clock
	self      uint64
	// arrived is told of each entity that has become this worker's.
	arrived func(*replica.Entry)
	misuse  func(error)

	tree      []*replica.Entry
	recording []byte
}

type outgoing struct {
	journal.Parcel
	resendAt uint64
}

// A receipt says that a parcel is in the journal of the region that it was for.
type receipt struct {
	From, To uint16
	Sequence uint64
}

const (
	// receiptTicks is twice what a receipt takes.
	receiptTicks = 6
	// mostPerParcel bounds the entities of one, unless a single object has more.
	mostPerParcel = 1 << 14
)

// departures lists, by region and destination, the entities that can go now. One whose destination has no worker stays.
func (h *handover) departures() map[*region]map[uint16][]*replica.Entry {
	straying := &h.interest.Straying
	if straying.Len() == 0 {
		return nil
	}
	departures := map[*region]map[uint16][]*replica.Entry{}
	for e := range replica.Fetched(slices.Clone(straying.List())) {
		r, to := h.regions.find(e.Region), h.interest.destination(e)
		if to == e.Region {
			straying.Remove(e)
		} else if r.Parcels[to] == nil && (h.regions.holds(to) || h.network.WorkerOf(to) != nil) {
			if departures[r] == nil {
				departures[r] = map[uint16][]*replica.Entry{}
			}
			departures[r][to] = append(departures[r][to], e)
		}
	}
	return departures
}

// pack makes ghosts of the entities that leave, each with all beneath it in its region.
func (h *handover) pack(r *region, departures map[uint16][]*replica.Entry) (parcels []journal.Parcel) {
	for _, to := range slices.Sorted(maps.Keys(departures)) {
		var entries []*replica.Entry
		for e := range replica.Fetched(departures[to]) {
			if len(entries) < mostPerParcel && e.Own && h.interest.destination(e) == to {
				entries = h.appendObject(entries, e)
			}
		}
		cargo := h.records(entries)
		if len(entries) == 0 || !h.intact(entries) {
			continue
		}
		parcels = append(parcels, journal.Parcel{From: r.Number, To: to, Tick: h.clock.Tick, Holders: h.holdersOf(entries), Cargo: cargo})
		for e := range replica.Fetched(entries) {
			h.authority.Yield(e, to)
			h.mailbox.gone[e.ID] = forwarding{to, h.clock.Tick}
		}
		h.Count += uint64(len(entries))
	}
	return parcels
}

func (h *handover) appendObject(entries []*replica.Entry, top *replica.Entry) []*replica.Entry {
	h.tree, entries = h.index.AppendTree(h.tree[:0], top), append(entries, top)
	if len(h.tree) == 1 {
		return entries
	}
	taken := map[*replica.Entry]bool{top: true}
	for _, e := range h.tree[1:] {
		if taken[h.index.Above(e)] && e.Own && e.Region == top.Region {
			entries, taken[e] = append(entries, e), true
		}
	}
	return entries
}

// records encodes all that goes with the authority over some entities.
func (h *handover) records(entries []*replica.Entry) []byte {
	h.recording = h.recording[:0]
	for e := range replica.Fetched(entries) {
		h.recording = h.authority.AppendRecord(h.recording, e, h.mailbox.save(e))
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

func (h *handover) fitsOneMessage(p *journal.Parcel) bool {
	const header = 64
	return len(p.Cargo)+8*len(p.Holders)+header <= h.store.MaxPayload()
}

// rush sends parcels to some workers the moment that they are stored, from the goroutine that stored them, so that their
// entities miss no tick. It returns the bytes sent.
func (h *handover) rush(parcels []journal.Parcel, workers []uint64, sequence uint64) (sent uint64) {
	for i, p := range parcels {
		p.Sequence = sequence
		if h.fitsOneMessage(&p) {
			data := codec.Marshal(h.network.Header(node.ParcelMessage), &p, nil)
			_ = h.store.Conn.Publish(h.network.Subject(workers[i]), data) // one that is lost is sent again
			sent += uint64(len(data))
		}
	}
	return sent
}

// stored follows the write of a page, which had some parcels that leave, and the last that had come from each region.
func (h *handover) stored(r *region, sequence uint64, leaving []journal.Parcel, received map[uint16]uint64) {
	for from, last := range received {
		if r.stored[from] != last {
			h.sendReceipt(receipt{from, r.Number, last})
		}
	}
	r.stored = received
	for _, p := range leaving {
		p.Sequence = sequence
		r.Parcels[p.To] = &outgoing{Parcel: p}
		if h.fitsOneMessage(&p) {
			r.Parcels[p.To].resendAt = h.clock.Tick + min(h.clock.Heartbeat, receiptTicks)
		}
	}
}

func (h *handover) resend(r *region) {
	for to, sent := range r.Parcels {
		if int(to) >= len(h.regions.ByNumber) || h.clock.Tick < sent.resendAt {
			continue
		}
		sent.resendAt = h.clock.Tick + h.clock.Heartbeat
		if l, p := letter.New(letter.Parcel, 0, sent.Parcel, nil), h.network.WorkerOf(to); h.regions.holds(to) {
			_ = h.takeParcel(l.Body) // it is this worker's own
		} else if p != nil {
			p.Tell(l)
			sent.resendAt += h.clock.Heartbeat * uint64(len(l.Body)>>20)
		}
	}
}

func (h *handover) takeParcel(data []byte) error {
	p, err := codec.Unmarshal[journal.Parcel](data, nil)
	var cargo []replica.Record
	if err == nil {
		cargo, err = h.index.ParseRecords(p.Cargo)
	}
	if err != nil || int(max(p.From, p.To)) >= len(h.regions.ByNumber) {
		return cmp.Or(err, codec.ErrMalformed)
	}
	// It waits even if its tick is past, since this may be the middle of a packet or the end of a tick.
	h.deferred.add(p.Tick, func() {
		switch r := h.regions.find(p.To); {
		case r == nil:
		case r.stored[p.From] >= p.Sequence:
			h.sendReceipt(receipt{p.From, p.To, p.Sequence})
		case r.received[p.From] < p.Sequence:
			r.received[p.From] = p.Sequence
			h.assume(r, cargo, max(p.Sequence, r.claim), p.Holders)
		}
	})
	return nil
}

// assume makes this worker the authority of some records.
func (h *handover) assume(r *region, records []replica.Record, epoch uint64, holders []uint64) {
	var feeds []*replica.Feed
	for _, id := range holders {
		if p := h.network.Peer(id); p != nil && p.Ready {
			feeds = append(feeds, &p.Feed)
		}
	}
	for _, e := range h.authority.Assume(records, r.Number, epoch, feeds) {
		r.Entries.Add(e)
		r.urgent.Add(e)
		delete(h.mailbox.gone, e.ID)
		h.arrived(e)
	}
	for _, record := range records {
		h.mailbox.restore(record)
	}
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
	if r := h.regions.find(got.From); r != nil && r.Parcels[got.To] != nil && r.Parcels[got.To].Sequence <= got.Sequence {
		delete(r.Parcels, got.To)
	}
}
