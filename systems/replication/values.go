package replication

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

const (
	// chunkSize lets a chunk fit in the values' share of a frame of one packet.
	chunkSize = 240
	// maxVersions is how many unacked versions of one value both sides keep as baselines to be.
	maxVersions = 32
)

// values are one receiver's stored values. Each is sent as a patch from the version that the client acked. A patch of
// one chunk gives way to a newer one at once. A longer one is finished first, in the room that entities leave.
type values struct {
	byKey   dense.Table[*value]
	sending []*value
	changed []*value
	turn    uint64
	size    int // of the chunks that wait, in bytes
}

type version struct {
	tick  uint64 // when this receiver first had it, which is also its name
	bytes []byte
}

type value struct {
	id           NetID
	bit          int
	source       *schema.Encoded
	newest, base version
	// sent are the versions after base that have been in a patch. The last is the one being sent.
	sent  []sentVersion
	patch []byte
	whole bool // the patch is the value itself
	// patchedFrom names the base when the patch was made.
	patchedFrom uint64
	chunks      []chunk
	next        int    // the chunk to look at next, in the frame being written
	withSpawn   uint64 // the frame in which the entity's spawn may have carried it
	// turn orders values by when they were last served.
	turn            uint64
	queued, dropped bool
}

type sentVersion struct {
	version
	first delivery // of a patch of one chunk
}

type chunk struct {
	delivery
	acked bool
}

func valueKey(id NetID, bit int) uint32 { return id*schema.MaxPersonal + uint32(bit) }

// offer looks at a granted value, and notes it if this player's version of it has changed.
func (vs *values) offer(r *Receiver, id NetID, bit int, source *schema.Encoded, scratch *Scratch) {
	kept := vs.byKey.Put(valueKey(id, bit))
	if *kept == nil {
		*kept = &value{id: id, bit: bit}
	} else if (*kept).source == source && len(source.Refs) == 0 {
		return
	}
	v, bytes := *kept, source.Bytes
	if v.source = source; len(source.Refs) > 0 {
		scratch.bytes = source.AppendFor(scratch.bytes[:0], r.refer)
		bytes = scratch.bytes
	}
	if v.newest.tick != 0 && string(bytes) == string(v.newest.bytes) {
		return
	}
	if len(source.Refs) > 0 {
		bytes = slices.Clone(bytes)
	}
	v.newest, vs.changed = version{r.Snap.Tick, bytes}, append(vs.changed, v)
}

func (vs *values) dropAll(id NetID, columns uint64) {
	if vs.byKey.Len() == 0 {
		return
	}
	for bit := range dense.Ones(columns) {
		if v := vs.byKey.Get(valueKey(id, bit)); v != nil {
			v.dropped = true
			vs.byKey.Delete(valueKey(id, bit))
		}
	}
}

// refresh makes the patches that are needed. It may call the game's own write functions.
func (vs *values) refresh(r *Receiver, scratch *Scratch) {
	if len(vs.changed)+len(vs.sending) == 0 {
		return
	}
	for _, v := range vs.changed {
		if !v.dropped && !v.isUnderWay() && v.newest.tick != v.base.tick {
			r.makePatch(v, scratch)
			if !v.queued {
				v.queued, v.turn, vs.sending = true, vs.turn, append(vs.sending, v)
			}
		}
	}
	clear(vs.changed)
	vs.changed, vs.size = vs.changed[:0], 0
	vs.sending = slices.DeleteFunc(vs.sending, func(v *value) bool {
		v.queued = !v.dropped && v.chunks != nil
		return !v.queued
	})
	for _, v := range vs.sending {
		vs.size += len(v.patch) + chunkHeaderSize
	}
}

const chunkHeaderSize = 16

// isUnderWay reports that a long patch has begun, and so will be finished.
func (v *value) isUnderWay() bool { return len(v.chunks) > 1 && v.chunks[0].newest != 0 }

func (r *Receiver) makePatch(v *value, scratch *Scratch) {
	v.patch, v.whole = v.newest.bytes, true
	if diff, shorter := scratch.patches.between(r.Snap.Tick, r.personal(v.bit).Column, v.base.bytes, v.newest.bytes); shorter {
		v.patch, v.whole, v.patchedFrom = diff, false, v.base.tick
	}
	if last := len(v.sent) - 1; last >= 0 && v.sent[last].tick == v.newest.tick {
		v.sent = v.sent[:last]
	} else if last >= 0 && len(v.chunks) == 1 {
		v.sent[last].first = v.chunks[0].delivery
	}
	if len(v.sent) == maxVersions {
		v.sent = slices.Delete(v.sent, 0, 1)
	}
	v.sent = append(v.sent, sentVersion{version: v.newest})
	v.chunks = make([]chunk, max(1, (len(v.patch)+chunkSize-1)/chunkSize))
}

func (vs *values) settle(r *Receiver) {
	for _, v := range vs.sending {
		if v.chunks == nil {
			continue
		}
		done := true
		for i := range v.chunks {
			c := &v.chunks[i]
			c.acked = c.acked || c.arrivedAt(r.acked) != 0
			done = done && c.acked
		}
		if done {
			v.base, v.sent, v.chunks, v.patch = v.sent[len(v.sent)-1].version, nil, nil, nil
			vs.changed = append(vs.changed, v)
			continue
		}
		// The patch in flight still names the older base, so the newer one waits for the next patch.
		for i := len(v.sent) - 2; i >= 0; i-- {
			if v.sent[i].first.arrivedAt(r.acked) != 0 {
				v.base = v.sent[i].version
				v.sent = slices.Delete(v.sent, 0, i+1)
				break
			}
		}
	}
}

// ValueBacklog is about how many bytes of stored values wait to be sent or acked.
func (r *Receiver) ValueBacklog() int { return r.values.size }

func (r *Receiver) writeChunk(w *wire.Writer, v *value, index int) {
	tick := v.sent[len(v.sent)-1].tick
	w.Uint(r.Snap.Tick - tick)
	if w.Flag(!v.whole) {
		w.Uint(tick - v.patchedFrom)
	}
	if w.Flag(len(v.chunks) > 1) {
		w.Uint(uint64(len(v.chunks)))
		w.Uint(uint64(index))
	}
	w.Blob(v.patch[index*chunkSize : min(len(v.patch), (index+1)*chunkSize)])
}

// writeWithSpawn lets a small value arrive with its entity, in the same callback.
func (vs *values) writeWithSpawn(r *Receiver, w *wire.Writer, id NetID, bit int, limit int) {
	if v := vs.byKey.Get(valueKey(id, bit)); len(v.chunks) == 1 && w.Len() < limit {
		r.startItem(w, r.personal(bit), differenceItem)
		r.writeChunk(w, v, 0)
		v.withSpawn = r.Snap.Tick
	} else {
		v.withSpawn = 0
	}
}

// WriteValues appends the stored values' part of the frame. Values take turns, a chunk at a time, so a large one holds
// up no other.
func (r *Receiver) WriteValues(w *wire.Writer, limit int) {
	if len(r.Snap.Schema.Personal) == 0 {
		return
	}
	vs := &r.values
	slices.SortFunc(vs.sending, func(a, b *value) int {
		return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(valueKey(a.id, a.bit), valueKey(b.id, b.bit)))
	})
	vs.turn++
	roomy, round := w.Len()+8*vs.size <= limit, vs.changed[:0]
	for _, v := range vs.sending {
		if x := r.exception(v.id); v.withSpawn == r.Snap.Tick && x.sent.newest == r.Snap.Tick {
			v.chunks[0].carry(r.Snap.Tick, r.LastFrame())
		} else if r.isSpawned(v.id) {
			v.next, round = 0, append(round, v)
		}
	}
	for len(round) > 0 {
		unfinished := round[:0]
		for _, v := range round {
			if r.writeNextChunk(w, v, limit-1, roomy && len(v.chunks) == 1) {
				unfinished = append(unfinished, v)
			}
		}
		round = unfinished
	}
	for _, v := range vs.sending {
		r.leftOut = r.leftOut || slices.ContainsFunc(v.chunks, func(c chunk) bool { return !c.acked && c.newest != r.Snap.Tick })
	}
	vs.changed = round
	w.Flag(false)
}

// writeNextChunk repeats a chunk that may yet be acked only if asked to.
func (r *Receiver) writeNextChunk(w *wire.Writer, v *value, limit int, repeat bool) bool {
	for v.next < len(v.chunks) && (v.chunks[v.next].acked || !repeat && v.chunks[v.next].inFlight(r.acked)) {
		v.next++
	}
	if v.next == len(v.chunks) || w.Len()+8*(min(len(v.patch), chunkSize)+chunkHeaderSize) > limit {
		return false
	}
	w.Flag(true)
	r.WriteID(w, v.id)
	w.Put(uint64(v.bit), wire.WidthFor(len(r.Snap.Schema.Personal)))
	r.writeChunk(w, v, v.next)
	v.chunks[v.next].carry(r.Snap.Tick, r.LastFrame())
	v.turn = r.values.turn
	v.next++
	return true
}
