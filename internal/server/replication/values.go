package replication

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// values are one receiver's stored values, and which of them have something to send or to be acked.
type values struct {
	byKey dense.Table[*value]
	busy  []*value
	round []*value
	turn  uint64
	// backlog is about how many bytes wait for a frame.
	backlog int
}

func valueKey(id netID, bit int) uint32 { return id*schema.MaxPersonal + uint32(bit) }

// offer looks at a granted value, and notes it if this player's version of it has changed.
func (vs *values) offer(id netID, bit int, source *codec.Encoded, tick uint64, refer func(ecs.Entity) netID, scratch *Scratch) {
	kept := vs.byKey.Put(valueKey(id, bit))
	if *kept == nil {
		*kept = &value{id: id, bit: bit}
	} else if (*kept).source == source && len(source.Refs) == 0 {
		return
	}
	v, bytes := *kept, source.Bytes
	v.source = source
	if len(source.Refs) > 0 {
		scratch.bytes = source.AppendFor(scratch.bytes[:0], refer)
		bytes = scratch.bytes
	}
	if v.newest.tick != 0 && string(bytes) == string(v.newest.bytes) {
		return
	}
	if len(source.Refs) > 0 {
		bytes = slices.Clone(bytes)
	}
	v.newest = version{tick: tick, bytes: bytes}
	if !v.busy {
		v.busy, v.turn, vs.busy = true, vs.turn, append(vs.busy, v)
	}
}

func (vs *values) dropAll(id netID, columns uint64) {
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

func (vs *values) settle(acked uint64) {
	for _, v := range vs.busy {
		v.settle(acked)
	}
}

func (vs *values) restart() {
	for _, v := range vs.busy {
		v.restart()
	}
}

// refresh makes the patches that are needed. It may call the game's own write functions.
func (vs *values) refresh(snap *snapshot.Snapshot, scratch *Scratch) {
	if len(vs.busy) == 0 {
		return
	}
	vs.busy = slices.DeleteFunc(vs.busy, func(v *value) bool {
		v.busy = !v.dropped && (len(v.transfers) > 0 || v.acked.tick != v.newest.tick)
		return !v.busy
	})
	for _, v := range vs.busy {
		v.refresh(snap, &scratch.patches)
	}
	vs.measure()
}

func (vs *values) measure() {
	vs.backlog = 0
	for _, v := range vs.busy {
		vs.backlog += v.backlog()
	}
}

// ValueBacklog is about how many bytes of stored values wait for a frame.
func (r *Receiver) ValueBacklog() int { return r.values.backlog }

// writeWithSpawn lets a small value arrive with its entity, in the same callback.
func (vs *values) writeWithSpawn(snap *snapshot.Snapshot, w *wire.Writer, id netID, column *snapshot.Column, limit int) {
	v := vs.byKey.Get(valueKey(id, column.Index-len(snap.Public)))
	chunk, waits := v.nextChunk()
	v.withSpawn = waits && chunk.Count == 1 && w.Len() < limit
	if v.withSpawn {
		frame.WriteItem(w, column.Index, len(snap.Columns), frame.WholeItem)
		chunk.Write(w, snap.Tick)
	}
}

func (vs *values) markSentWithSpawn(id netID, at slot, granted, tick uint64, tally *Tally) {
	if vs.byKey.Len() == 0 {
		return
	}
	for bit := range dense.Ones(granted) {
		if v := vs.byKey.Get(valueKey(id, bit)); v != nil && v.withSpawn {
			v.markSent(at, tick, tally)
		}
	}
}

// WriteValues appends the stored values' part of the frame. Values take turns, a chunk at a time, so a large one holds
// up no other.
func (r *Receiver) WriteValues(w *wire.Writer, limit int, scratch *Scratch) {
	if len(r.Snap.Schema.Personal) == 0 {
		return
	}
	if vs := &r.values; vs.backlog > 0 {
		round := append(vs.round[:0], vs.busy...)
		slices.SortFunc(round, func(a, b *value) int {
			return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(valueKey(a.id, a.bit), valueKey(b.id, b.bit)))
		})
		vs.turn++
		for len(round) > 0 {
			round = slices.DeleteFunc(round, func(v *value) bool { return !r.writeNextChunk(w, v, limit-1, scratch) })
		}
		vs.round = round
		vs.measure()
	}
	w.Flag(false)
}

func (r *Receiver) writeNextChunk(w *wire.Writer, v *value, limit int, scratch *Scratch) bool {
	chunk, waits := v.nextChunk()
	if !waits || !r.isSpawned(v.id) || w.Len()+8*(len(chunk.Bytes)+frame.ChunkOverhead) > limit {
		return false
	}
	w.Flag(true)
	r.WriteID(w, v.id)
	w.Put(uint64(v.bit), wire.WidthFor(len(r.Snap.Schema.Personal)))
	chunk.Write(w, r.Snap.Tick)
	v.markSent(r.entries[v.id].slot, r.Snap.Tick, scratch.Tally)
	v.turn = r.values.turn
	return true
}
