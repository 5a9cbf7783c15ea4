package delta

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
)

// Rank puts a schema's public components in the order in which records list them. Passing over a component costs a
// bit, so those that tend to change in every tick come first: the position, and then the others that hold floats.
// The owner is last, because it is not always a component of the entity itself.
func Rank(s *schema.Schema) []*schema.Column {
	class := func(c *schema.Column) int {
		switch {
		case c == s.Owner:
			return 2
		case slices.ContainsFunc(c.Plan.Fields, func(f codec.Field) bool { return f.IsFloat() }):
			return 0
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(s.Public), func(a, b *schema.Column) int { return cmp.Compare(class(a), class(b)) })
}

// Shape is the set of public components that an entity has, by rank.
type Shape [schema.MaxPublic / 64]uint64

// Toggle adds a component, or takes it out.
func (s *Shape) Toggle(rank int) { s[rank/64] ^= 1 << (rank % 64) }

// Has reports whether the entity has a component.
func (s *Shape) Has(rank int) bool { return s[rank/64]>>(rank%64)&1 != 0 }

// Len counts the components.
func (s *Shape) Len() int { return s.Ordinal(schema.MaxPublic) }

// Ordinal counts the components before a rank.
func (s *Shape) Ordinal(rank int) int {
	return bits.OnesCount64(s[0]&firstBits(rank)) + bits.OnesCount64(s[1]&firstBits(max(rank-64, 0)))
}

// All visits the ranks in order.
func (s *Shape) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rank := range dense.Bits(s[:]).All() {
			if !yield(int(rank)) {
				return
			}
		}
	}
}

// After returns the rank that follows another, or -1, going round from the last to the first. The shape is not empty.
func (s *Shape) After(rank int) int {
	if later := s[0] &^ firstBits(rank+1); later != 0 {
		return bits.TrailingZeros64(later)
	}
	if later := s[1] &^ firstBits(max(rank+1-64, 0)); later != 0 {
		return 64 + bits.TrailingZeros64(later)
	}
	return s.After(-1)
}
