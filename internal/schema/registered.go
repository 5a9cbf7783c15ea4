package schema

import (
	"cmp"
	"maps"
	"slices"
)

// Registered lists every column by name, those for the Server audience too.
func (s *Schema) Registered() []*Column {
	return slices.SortedFunc(maps.Values(s.byType), func(a, b *Column) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type.PkgPath(), b.Type.PkgPath()))
	})
}

// HasFunctions reports whether the game writes and reads the type itself.
func (c *Column) HasFunctions() bool { return c.functions != nil }
