package predict

import (
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
)

// restore takes a pending entity, of which the server has said nothing, back to its own past.
func (p *Predictor) restore(e ecs.Entity, s *state) {
	for column, words := range p.columnsIn(s) {
		switch component := p.mirror.Component(column); {
		case words == nil && column.Stored:
			p.scene.Values(column.Type).Remove(e)
		case words == nil:
			p.scene.Drop(e, component)
		case column.Stored:
			value := column.Codec.New()
			restoreEncoded(column.Codec, value, &s.values[column.Index])
			p.scene.Values(column.Type).Put(e, value)
		case column.Plan == nil:
			restoreEncoded(column.Codec, p.scene.Ensure(e, component), &s.values[column.Index])
		default:
			restorePlain(column.Plan, p.scene.Ensure(e, component), words)
		}
	}
}

func restoreEncoded(codec *codec.Codec, value unsafe.Pointer, encoded *codec.Encoded) {
	// Only a value that was past a limit fails, and the server's word will replace it.
	_ = codec.DecodeEncoded(value, encoded)
}

func restorePlain(plan *codec.Plan, value unsafe.Pointer, words []uint64) {
	plan.StoreUnrounded(value, words)
	for i, offset := range plan.Refs {
		*(*uint64)(unsafe.Add(value, offset)) = words[len(plan.Fields)+i]
	}
}

// blank leaves of an entity's replicated state only what a spawn with these components starts with.
func (p *Predictor) blank(e ecs.Entity, components []ecs.ID) {
	for _, column := range p.columns {
		switch component := p.mirror.Component(column); {
		case column.Stored:
			p.scene.Values(column.Type).Remove(e)
		case slices.Contains(components, component):
			clear(unsafe.Slice((*byte)(p.scene.Ensure(e, component)), column.Type.Size()))
		case component != p.scene.IDs.Prefab:
			p.scene.Drop(e, component)
		}
	}
}
