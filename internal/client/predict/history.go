package predict

import (
	"hash/crc32"
	"iter"
	"math/bits"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// history records what was predicted, compares that with the server's state, and restores it.
type history struct {
	scene   *scenes.Scene
	mirror  *mirror.Mirror
	columns []*schema.Column // those that systems may change
	rings   [][]state
	horizon uint64 // the farthest that the clock has had
	idOf    func(ecs.Entity) frame.NetID
	value   codec.Encoded
	bytes   []byte
	words   []uint64
}

func newHistory(scene *scenes.Scene, s *schema.Schema, m *mirror.Mirror) history {
	unpredicted := func(column *schema.Column) bool { return !column.Predicted }
	return history{scene: scene, mirror: m, columns: slices.DeleteFunc(slices.Clone(s.Columns), unpredicted), idOf: m.Entities.IDOf}
}

// A state has, for each column that the entity had, its index and then its words: for a plain column the fields and
// the references, and for any other a checksum. The fields are kept unrounded.
type state struct {
	tick  uint64
	words []uint64
	// values has what those checksums are of, by column, while the entity is pending and the mirror has nothing of it.
	values []codec.Encoded
}

func (t *tracked) at(tick uint64) *state {
	if len(t.states) == 0 || tick == 0 || t.slot(tick).tick != tick {
		return nil
	}
	return t.slot(tick)
}

// slot relies on the length of the ring being a power of two.
func (t *tracked) slot(tick uint64) *state { return &t.states[tick&uint64(len(t.states)-1)] }

// widen makes the ring at least as long as a horizon that has grown.
func (t *tracked) widen(horizon uint64) {
	old := t.states
	t.states = make([]state, 1<<bits.Len64(horizon-1))
	for _, s := range old {
		if s.tick != 0 {
			*t.slot(s.tick) = s
		}
	}
}

func (h *history) recycle(t *tracked) {
	if t.states != nil {
		for i := range t.states {
			t.states[i].tick = 0
		}
		h.rings, t.states = append(h.rings, t.states), nil
	}
}

func (h *history) newRing(width int) []state {
	if len(h.rings) > 0 {
		return dense.Pop(&h.rings)
	}
	ring, slab := make([]state, nearestHorizon), make([]uint64, nearestHorizon*width)
	for i := range ring {
		ring[i].words = slab[i*width : i*width : (i+1)*width]
	}
	return ring
}

func (h *history) valueOf(e ecs.Entity, column *schema.Column) codec.Pointer {
	if column.Stored {
		return h.scene.Stores.Of(column.Type).Find(e)
	}
	return h.scene.World.GetUnchecked(e, h.mirror.Writer.Component(column))
}

func (h *history) record(t *tracked, tick uint64) {
	words := h.words[:0]
	for _, column := range h.columns {
		if value := h.valueOf(t.entity, column); value != nil {
			words = h.appendWords(append(words, uint64(column.Index)), column, value)
		}
	}
	h.words = words
	if t.states == nil {
		t.states = h.newRing(len(words))
	}
	if h.horizon > uint64(len(t.states)) {
		t.widen(h.horizon)
	}
	s := t.slot(tick)
	s.tick, s.words = tick, append(s.words[:0], words...)
	if h.mirror.Entities.Local(t.entity) == 0 {
		h.recordValues(t.entity, s)
	}
}

func (h *history) recordValues(e ecs.Entity, s *state) {
	for column, words := range h.columnsIn(s) {
		if column.Plan == nil && words != nil {
			_, _ = column.Codec.Encode(dense.Reach(&s.values, uint32(column.Index)), h.valueOf(e, column), codec.MaxValueSize)
		}
	}
}

func (h *history) appendWords(words []uint64, column *schema.Column, value codec.Pointer) []uint64 {
	if column.Plan == nil {
		_, _ = column.Codec.Encode(&h.value, value, codec.MaxValueSize) // one past a limit just fails to agree
		h.bytes = h.value.AppendFor(h.bytes[:0], h.idOf)
		return append(words, uint64(crc32.ChecksumIEEE(h.bytes)))
	}
	start := len(words)
	words = append(words, make([]uint64, len(column.Plan.Fields))...)
	column.Plan.LoadUnrounded(value, words[start:])
	for i := range column.Plan.Refs {
		target := column.Plan.Ref(value, i)
		words = append(words, uint64(target.Generation())<<32|uint64(target.ID()))
	}
	return words
}

// entityIn undoes what appendWords does to a reference.
func entityIn(word uint64) ecs.Entity { return layout.EntityOf(uint32(word), uint32(word>>32)) }

// columnsIn visits every column that systems may change, with its words, or nil if the entity did not have it.
func (h *history) columnsIn(s *state) iter.Seq2[*schema.Column, []uint64] {
	return func(yield func(*schema.Column, []uint64) bool) {
		rest := s.words
		for _, column := range h.columns {
			var words []uint64
			if len(rest) > 0 && rest[0] == uint64(column.Index) {
				count := 1
				if column.Plan != nil {
					count = len(column.Plan.Fields) + len(column.Plan.Refs)
				}
				words, rest = rest[1:1+count], rest[1+count:]
			}
			if !yield(column, words) {
				return
			}
		}
	}
}

func (h *history) wordsOf(s *state, wanted *schema.Column) []uint64 {
	if s != nil {
		for column, words := range h.columnsIn(s) {
			if column == wanted {
				return words
			}
		}
	}
	return nil
}
