package mirror

import "cmp"

// writeChanges writes the changes of the entities that were in the world before this frame, and forgets the others.
func (m *Mirror) writeChanges() {
	// Most are new numbers in a component that is there. Those go first, in batches, while nothing moves in the world.
	world, kept, others := m.scene.World, m.changes[:0], m.otherChanges[:0]
	var last LocalID
	var old, predicted bool
	for _, change := range m.changes {
		id, c := change.id, &m.columns[change.column]
		e := m.remotes[id].entity
		if id != last {
			last, old = id, m.isOld(id)
			predicted = old && world.HasUnchecked(e, m.scene.IDs.Predicted)
		}
		if !old {
			continue
		}
		kept = append(kept, change)
		if predicted && c.Predicted {
			continue
		}
		if c.storer != nil && c.rows.Has(id) {
			if value := world.GetUnchecked(e, c.component); value != nil {
				c.storer.Add(value, c.row(id))
				continue
			}
		}
		others = append(others, change)
	}
	m.changes, m.otherChanges = kept, others
	for i := 0; i < len(m.columns) && len(kept) > len(others); i++ {
		if storer := m.columns[i].storer; storer != nil {
			m.err = cmp.Or(m.err, storer.Flush())
		}
	}
	for _, change := range others {
		c := &m.columns[change.column]
		m.write(change.id, c, c.has(change.id))
	}
}
