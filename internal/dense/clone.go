package dense

import "slices"

// Clone returns a shallow copy.
func (t *Table[V]) Clone() Table[V] { return Table[V]{slices.Clone(t.cells), t.count, t.shift} }

// Clone returns a copy.
func (f *Forest) Clone() Forest { return Forest{slices.Clone(f.links)} }
