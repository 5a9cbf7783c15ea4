package predict

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
)

// restore takes a pending entity, of which the server has said nothing, back to its own past.
func (h *history) restore(e ecs.Entity, s *state) {
	for column, words := range h.columnsIn(s) {
		switch component := h.mirror.Writer.Component(column); {
		case words == nil && column.Stored:
			h.scene.Stores.Of(column.Type).Remove(e)
		case words == nil:
			h.scene.Drop(e, component)
		case column.Stored:
			value := column.Codec.New()
			restoreEncoded(column.Codec, value, &s.values[column.Index])
			h.scene.Stores.Of(column.Type).Put(e, value)
		case column.Plan == nil:
			restoreEncoded(column.Codec, h.scene.Ensure(e, component), &s.values[column.Index])
		default:
			restorePlain(column.Plan, h.scene.Ensure(e, component), words)
		}
	}
}

func restoreEncoded(of *codec.Codec, value codec.Pointer, encoded *codec.Encoded) {
	// Only a value that was past a limit fails, and the server's word will replace it.
	_ = of.DecodeEncoded(value, encoded)
}

func restorePlain(plan *codec.Plan, value codec.Pointer, words []uint64) {
	plan.StoreUnrounded(value, words)
	for i := range plan.Refs {
		*plan.Ref(value, i) = entityIn(words[len(plan.Fields)+i])
	}
}

// blank leaves of an entity's replicated state only what a spawn with these components starts with.
func (h *history) blank(e ecs.Entity, components []ecs.ID) {
	for _, column := range h.columns {
		switch component := h.mirror.Writer.Component(column); {
		case column.Stored:
			h.scene.Stores.Of(column.Type).Remove(e)
		case slices.Contains(components, component):
			codec.ClearPlain(h.scene.Ensure(e, component), column.Type.Size())
		case component != h.scene.IDs.Prefab:
			h.scene.Drop(e, component)
		}
	}
}
