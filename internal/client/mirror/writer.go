package mirror

import (
	"cmp"
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// Writer copies the state's values to the entities that are in the world.
type Writer struct {
	parts
	homes []home // by column index
	// single are the changes that cannot go in a batch.
	single []change
}

// A home is where the world keeps a column.
type home struct {
	component ecs.ID
	store     *scenes.Values
}

type change struct {
	id     LocalID
	column *column
}

func newWriter(shared parts) Writer {
	w := Writer{parts: shared, homes: make([]home, len(shared.state.columns))}
	for i, column := range shared.state.schema.Columns {
		if column.Stored {
			w.homes[i].store = w.scene.Stores.Of(column.Type)
		} else {
			w.homes[i].component = arche.TypeID(w.scene.World, column.Type)
		}
	}
	return w
}

// Component returns the world's id for a column that is not stored.
func (w *Writer) Component(column *schema.Column) ecs.ID { return w.homes[column.Index].component }

// writeChanges writes the changes of the entities that are in the world, and takes the others off the columns' lists.
func (w *Writer) writeChanges() {
	w.single = w.single[:0]
	for i := range w.state.columns {
		c := &w.state.columns[i]
		if len(c.cleared) > 0 {
			c.cleared = w.writeNumbers(c, c.cleared)
		}
		if len(c.plain.Changed) > 0 {
			c.plain.Changed = w.writeNumbers(c, c.plain.Changed)
		}
	}
	for _, change := range w.single {
		w.write(change.id, change.column)
	}
}

// writeNumbers writes what most changes are: new numbers in a component that is there. They go in batches, while
// nothing moves in the world, and the rest wait in single. It returns the ids that are in the world.
func (w *Writer) writeNumbers(c *column, ids []LocalID) []LocalID {
	var batch delta.Stores
	world, component, numbers := w.scene.World, w.Component(c.Column), c.Plan != nil && len(c.Plan.Refs) == 0
	count := 0
	for _, id := range ids {
		e := w.entities.Held(id)
		if !layout.Alive(world, e) {
			if !e.IsZero() { // the game removed it through arche, but the server has the last word
				w.state.unshown = append(w.state.unshown, id)
			}
			continue
		}
		ids[count] = id
		count++
		switch value := world.GetUnchecked(e, component); {
		case c.Predicted && world.HasUnchecked(e, w.scene.IDs.Predicted):
		case !numbers || value == nil || !c.plain.Rows.Has(id):
			w.single = append(w.single, change{id, c})
		case !batch.Add(id, value):
			w.fail(c.plain.Store(&batch))
		}
	}
	w.fail(c.plain.Store(&batch))
	return ids[:count]
}

func (w *Writer) fail(err error) { w.state.err = cmp.Or(w.state.err, err) }

// isAhead reports whether the world holds a prediction of a column, which only a rollback may overwrite.
func (w *Writer) isAhead(id LocalID, c *column) bool {
	return c.Predicted && w.scene.World.HasUnchecked(w.entities.Held(id), w.scene.IDs.Predicted)
}

func (w *Writer) writeLink(id LocalID) {
	w.scene.Hierarchy.SetLink(w.entities.Held(id), w.entities.Held(w.state.tree.Parent(id)), w.state.remotes[id].piece)
}

// write gives an entity the state's value of a column, or takes its own away.
func (w *Writer) write(id LocalID, c *column) {
	switch e, home, present := w.entities.Held(id), &w.homes[c.Index], c.has(id); {
	case c.Stored && present:
		value := home.store.Find(e)
		if value == nil {
			value = c.Codec.New()
		}
		w.decode(id, c, value)
		home.store.Put(e, value)
	case c.Stored:
		home.store.Remove(e)
	case present:
		w.writeValue(id, c, w.scene.Ensure(e, home.component))
	default:
		w.scene.Drop(e, home.component)
	}
}

func (w *Writer) writeValue(id LocalID, c *column, value codec.Pointer) {
	if c.Plan == nil {
		w.decode(id, c, value)
		return
	}
	w.fail(c.Plan.Store(value, c.words(id)))
	w.writeRefs(id, c, value)
}

func (w *Writer) writeRefs(id LocalID, c *column, value codec.Pointer) (changed bool) {
	for i := range c.Plan.Refs {
		ref, target := c.Plan.Ref(value, i), w.entities.Ref(id, c.Column, i)
		w.state.refs.mention(id, frame.NetID(c.refs(id)[i]))
		changed, *ref = changed || *ref != target, target
	}
	return changed
}

func (w *Writer) decode(id LocalID, c *column, value codec.Pointer) {
	held := c.values.Get(id)
	held.resolved = held.resolved[:0]
	err := c.Codec.Decode(value, held.newest().bytes, func(target frame.NetID) ecs.Entity {
		e := w.entities.FindAt(target, held.newest().tick)
		if target != 0 {
			held.resolved = append(held.resolved, resolvedRef{target, e})
			w.state.refs.referrers.Add(id)
			w.state.refs.mention(id, target)
		}
		return e
	})
	w.fail(w.state.unread.keepIfPanicked(id, c, err))
}

// resolveAgain rewrites the references whose targets came or went, and notes that as a change.
func (w *Writer) resolveAgain() {
	w.state.refs.settle(func(id LocalID) {
		for i := 0; i < len(w.state.columns) && w.entities.isAlive(id); i++ {
			c := &w.state.columns[i]
			if c.has(id) && !w.isAhead(id, c) {
				w.resolveColumn(id, c)
			}
		}
	})
}

func (w *Writer) resolveColumn(id LocalID, c *column) {
	var changed bool
	if c.Plan == nil {
		held := c.values.Get(id)
		changed = slices.ContainsFunc(held.resolved, func(ref resolvedRef) bool {
			w.state.refs.mention(id, ref.target)
			return w.entities.FindAt(ref.target, held.newest().tick) != ref.entity
		})
		if changed {
			w.write(id, c)
		}
	} else if len(c.Plan.Refs) > 0 {
		changed = w.writeRefs(id, c, w.scene.Ensure(w.entities.Held(id), w.Component(c.Column)))
	}
	if changed {
		c.noteChange(id)
	}
}

// Value returns the server's value of a component for which the world has a prediction, or nil if there is none.
// It writes to spare.
func (w *Writer) Value(id LocalID, column *schema.Column, spare codec.Pointer) codec.Pointer {
	c := &w.state.columns[column.Index]
	if !c.has(id) {
		return nil
	}
	w.writeValue(id, c, spare)
	return spare
}

// Restore gives an entity in the world exactly the server's replicated state.
func (w *Writer) Restore(id LocalID) {
	for i := range w.state.columns {
		w.write(id, &w.state.columns[i])
	}
}

// RestoreColumn is Restore for one column.
func (w *Writer) RestoreColumn(id LocalID, column *schema.Column) {
	w.write(id, &w.state.columns[column.Index])
}

// Mend undoes a change to an entity's link. An entity that was removed through arche comes back with the next frame.
func (w *Writer) Mend(id LocalID) {
	if !w.entities.isAlive(id) {
		w.state.unshown = append(w.state.unshown, id)
	} else if !w.state.remotes[id].orphan {
		w.writeLink(id)
	}
}
