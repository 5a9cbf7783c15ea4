package predict

import (
	"hash/crc32"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/systems/replication"
)

// history records what was predicted, in the form in which the server would send it.
type history struct {
	columns []*schema.Column // those that systems may change
	rings   [][]state
	value   schema.Encoded
	bytes   []byte
}

// A state has, for each column that the entity had, its index and then its words: for a plain column the fields and
// the references, and for any other a checksum.
type state struct {
	tick  uint64
	words []uint64
}

func (t *tracked) at(tick uint64) *state {
	if len(t.states) == 0 || t.states[tick%MaxLead].tick != tick {
		return nil
	}
	return &t.states[tick%MaxLead]
}

func (h *history) recycle(t *tracked) {
	if t.states != nil {
		for i := range t.states {
			t.states[i].tick = 0
		}
		h.rings, t.states = append(h.rings, t.states), nil
	}
}

func (p *Predictor) valueOf(e ecs.Entity, column *schema.Column) unsafe.Pointer {
	if column.Stored {
		return p.scene.Values(column.Type).Find(e)
	}
	return p.scene.World.GetUnchecked(e, p.mirror.Component(column))
}

func (p *Predictor) record(t *tracked, tick uint64) {
	if t.states == nil && len(p.rings) > 0 {
		t.states = dense.Pop(&p.rings)
	} else if t.states == nil {
		t.states = make([]state, MaxLead)
	}
	words := t.states[tick%MaxLead].words[:0]
	for _, column := range p.columns {
		if value := p.valueOf(t.entity, column); value != nil {
			words = p.appendWords(append(words, uint64(column.Index)), column, value)
		}
	}
	t.states[tick%MaxLead] = state{tick, words}
}

func (p *Predictor) appendWords(words []uint64, column *schema.Column, value unsafe.Pointer) []uint64 {
	if column.Plan == nil {
		_, _ = column.Codec.Encode(&p.value, value, schema.MaxValueSize) // one past a limit just fails to agree
		p.bytes = p.value.AppendFor(p.bytes[:0], p.idOf)
		return append(words, uint64(crc32.ChecksumIEEE(p.bytes)))
	}
	for i := range column.Plan.Fields {
		word, _ := column.Plan.Fields[i].Load(value)
		words = append(words, word)
	}
	for _, offset := range column.Plan.Refs {
		words = append(words, *(*uint64)(unsafe.Add(value, offset)))
	}
	return words
}

// each visits every column that systems may change, with its words, or nil if the entity did not have it.
func (p *Predictor) each(s *state, visit func(column *schema.Column, words []uint64) bool) bool {
	rest := s.words
	for _, column := range p.columns {
		var words []uint64
		if len(rest) > 0 && rest[0] == uint64(column.Index) {
			count := 1
			if column.Plan != nil {
				count = len(column.Plan.Fields) + len(column.Plan.Refs)
			}
			words, rest = rest[1:1+count], rest[1+count:]
		}
		if !visit(column, words) {
			return false
		}
	}
	return true
}

// agrees allows a quantized field one step: the client starts from a rounded value, and rounds again.
func (p *Predictor) agrees(id replication.NetID, s *state) bool {
	return p.each(s, func(column *schema.Column, predicted []uint64) bool {
		if has := p.mirror.Has(id, column); !has || predicted == nil {
			return has == (predicted != nil)
		}
		if column.Plan == nil {
			return predicted[0] == uint64(crc32.ChecksumIEEE(p.mirror.Bytes(id, column)))
		}
		for i, word := range p.mirror.Words(id, column) {
			if off := word - predicted[i]; off != 0 && (!column.Plan.Fields[i].Quantized() || off+1 > 2) {
				return false
			}
		}
		for i := range column.Plan.Refs {
			if p.mirror.Ref(id, column, i) != *(*ecs.Entity)(unsafe.Pointer(&predicted[len(column.Plan.Fields)+i])) {
				return false
			}
		}
		return true
	})
}

// restore takes a pending entity, of which the server has said nothing, back to its own past.
func (p *Predictor) restore(e ecs.Entity, s *state) {
	p.each(s, func(column *schema.Column, words []uint64) bool {
		switch component := p.mirror.Component(column); {
		case column.Plan == nil:
		case words == nil:
			p.scene.Drop(e, component)
		default:
			value, fields := p.scene.Ensure(e, component), column.Plan.Fields
			for i := range fields {
				fields[i].Store(value, words[i])
			}
			for i, offset := range column.Plan.Refs {
				*(*uint64)(unsafe.Add(value, offset)) = words[len(fields)+i]
			}
		}
		return true
	})
}
