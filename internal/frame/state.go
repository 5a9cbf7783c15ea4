package frame

import (
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/wire"
)

// A state is an entity's shape, and then each of its public components whole.

// mostMasked is the most public types for which a shape is a mask. With more it is a list.
const mostMasked = 16

// WriteShape appends which of so many public types an entity has.
func WriteShape(w *wire.Writer, shape *delta.Shape, types int) {
	if types <= mostMasked {
		w.Put(shape[0], uint(types))
		return
	}
	for rank := range shape.All() {
		w.Put(uint64(rank)<<1|1, wire.WidthFor(types)+1)
	}
	w.Flag(false)
}

// ReadShape reads what WriteShape wrote.
func ReadShape(r *wire.Reader, types int) (shape delta.Shape) {
	if types <= mostMasked {
		return delta.Shape{r.Bits(uint(types))}
	}
	for r.Flag() {
		shape.Toggle(r.Choice(types, "a component's index"))
	}
	return shape
}

// WriteWhole appends a component for a reader who knows nothing of it.
func WriteWhole(w *wire.Writer, plan *codec.Plan, words []uint64) {
	for i := range plan.Fields {
		plan.Fields[i].WriteWhole(w, words[i])
	}
}

// ReadWhole reads what WriteWhole wrote, and reports whether it differs from what words held.
func ReadWhole(r *wire.Reader, plan *codec.Plan, words []uint64) (changed bool) {
	for i := range plan.Fields {
		word := plan.Fields[i].ReadWhole(r)
		changed, words[i] = changed || word != words[i], word
	}
	return changed
}
