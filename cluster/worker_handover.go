package cluster

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/replica"
)

type outgoing struct {
	parcel
	resendAt uint64
}

// receiptTicks is twice what a receipt takes.
const receiptTicks = 6

// mostPerParcel bounds the entities of one, unless a single object has more.
const mostPerParcel = 1 << 14

// destination is the region that an entity belongs in: that of what it hangs from, or else that of its place.
func (w *worker) destination(e *replica.Entry) uint16 {
	if above := w.world.Above(e); above != nil && int(above.Region) < len(w.holders) {
		return above.Region
	}
	grid := &w.config.Grid
	if at, placed := w.world.OwnPlace(e.Entity); placed && (e.Misplaced || !grid.contains(grid.around(at, w.config.margin()), e.Region)) {
		return grid.at(at)
	}
	return e.Region
}

// findDepartures lists, by region and destination, the entities that can go now. One whose destination has no worker stays.
func (w *worker) findDepartures() map[*region]map[uint16][]*replica.Entry {
	if w.straying.Len() == 0 {
		return nil
	}
	departures := map[*region]map[uint16][]*replica.Entry{}
	for e := range replica.Fetched(slices.Clone(w.straying.List())) {
		r, to := w.byNumber[e.Region], w.destination(e)
		if to == e.Region {
			w.straying.Remove(e)
		} else if r.parcels[to] == nil && (w.holds(to) || w.workerOf(to) != nil) {
			if departures[r] == nil {
				departures[r] = map[uint16][]*replica.Entry{}
			}
			departures[r][to] = append(departures[r][to], e)
		}
	}
	return departures
}

// pack makes ghosts of the entities that leave, each with all beneath it in its region.
func (w *worker) pack(r *region, departures map[uint16][]*replica.Entry) (parcels []parcel) {
	for _, to := range slices.Sorted(maps.Keys(departures)) {
		var entries []*replica.Entry
		for e := range replica.Fetched(departures[to]) {
			if len(entries) < mostPerParcel && e.Own && w.destination(e) == to {
				entries = w.appendObject(entries, e)
			}
		}
		cargo := w.records(entries)
		if len(entries) == 0 || !w.intact(entries) {
			continue
		}
		parcels = append(parcels, parcel{From: r.number, To: to, Tick: w.tick, Holders: w.holdersOf(entries), Cargo: cargo})
		for e := range replica.Fetched(entries) {
			w.world.Yield(e, to)
			w.gone[e.ID] = forwarding{to, w.tick}
		}
		w.stats.Handovers += uint64(len(entries))
	}
	return parcels
}

func (w *worker) appendObject(entries []*replica.Entry, top *replica.Entry) []*replica.Entry {
	w.tree = w.world.AppendTree(w.tree[:0], top)
	if entries = append(entries, top); len(w.tree) == 1 {
		return entries
	}
	taken := map[*replica.Entry]bool{top: true}
	for _, e := range w.tree[1:] {
		if taken[w.world.Above(e)] && e.Own && e.Region == top.Region {
			entries, taken[e] = append(entries, e), true
		}
	}
	return entries
}

func (w *worker) fitsOneMessage(p *parcel) bool {
	const header = 64
	return len(p.Cargo)+8*len(p.Holders)+header <= w.store.MaxPayload()
}

// rush sends parcels the moment that they are stored, from the goroutine that stored them, so that their entities
// miss no tick. It returns the bytes sent.
func (w *worker) rush(parcels []parcel, subjects []string, sequence uint64) (sent uint64) {
	for i, p := range parcels {
		if p.Sequence = sequence; w.fitsOneMessage(&p) {
			data := exact.Marshal(w.prefix(parcelMessage), &p, nil)
			_ = w.store.Conn.Publish(subjects[i], data) // one that is lost is sent again
			sent += uint64(len(data))
		}
	}
	return sent
}

func (w *worker) resendParcels(r *region) {
	for to, sent := range r.parcels {
		if int(to) >= len(w.holders) || w.tick < sent.resendAt {
			continue
		}
		sent.resendAt = w.tick + w.heartbeat
		if data, p := exact.Marshal(nil, &sent.parcel, nil), w.workerOf(to); w.holds(to) {
			_ = w.takeParcel(data) // it is this worker's own
		} else if p != nil {
			p.Post((&letter{kind: parcelLetter, body: data}).bytes())
			sent.resendAt += w.heartbeat * uint64(len(data)>>20)
		}
	}
}

func (w *worker) takeParcel(data []byte) error {
	p, err := exact.Unmarshal[parcel](data, nil)
	var cargo []replica.Record
	if err == nil {
		cargo, err = w.world.ParseRecords(p.Cargo)
	}
	if err != nil || int(max(p.From, p.To)) >= len(w.holders) {
		return cmp.Or(err, exact.ErrMalformed)
	}
	// It waits for govern, since this may be the middle of a packet or the end of a tick.
	w.deferred = append(w.deferred, deferral{p.Tick, func() {
		switch r := w.byNumber[p.To]; {
		case r == nil:
		case r.stored[p.From] >= p.Sequence:
			w.sendReceipt(receipt{p.From, p.To, p.Sequence})
		case r.received[p.From] < p.Sequence:
			r.received[p.From] = p.Sequence
			w.assume(r, cargo, max(p.Sequence, r.claim), p.Holders)
		}
	}})
	return nil
}

// assume makes this worker the authority of some records.
func (w *worker) assume(r *region, records []replica.Record, epoch uint64, holders []uint64) {
	var feeds []*replica.Feed
	for _, id := range holders {
		if p := w.peers[id]; p != nil && p.ready {
			feeds = append(feeds, &p.Feed)
		}
	}
	for _, e := range w.world.Assume(records, r.number, epoch, feeds) {
		r.entries.Add(e)
		r.urgent.Add(e)
		delete(w.gone, e.ID)
		w.adoptReveals(e)
		if owner := e.Players()[0]; owner != 0 && w.presume(owner) == nil && !slices.Contains(w.leavers, owner) {
			w.leavers = append(w.leavers, owner)
		}
	}
	for _, record := range records {
		if len(record.Mail) == 0 {
			continue
		}
		heard, err := exact.Unmarshal[[]chain](record.Mail, nil)
		if e := w.world.Find(record.ID); err == nil && e != nil && e.Own && w.heard[e] == nil {
			w.heard[e] = heard
		}
	}
}

// sendReceipt may get nowhere, but the parcel then comes again.
func (w *worker) sendReceipt(r receipt) {
	if p := w.workerOf(r.From); w.holds(r.From) {
		w.takeReceipt(r)
	} else if p != nil {
		p.Post((&letter{kind: receiptLetter, body: seal(&w.node, r)}).bytes())
	}
}

func (w *worker) takeReceipt(got receipt) {
	if int(got.From) >= len(w.byNumber) || !w.holds(got.From) {
		return
	}
	if parcels := w.byNumber[got.From].parcels; parcels[got.To] != nil && parcels[got.To].Sequence <= got.Sequence {
		delete(parcels, got.To)
	}
}
