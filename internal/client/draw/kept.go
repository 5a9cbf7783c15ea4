package draw

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
)

// kept is the past of a type that the game has asked for.
type kept struct {
	history   history
	values    dense.Array // by node
	form      *blend.Form
	column    *schema.Column
	component ecs.ID
	fades     dense.Table[*fade] // by entity id
	spare     []*fade
	scratch   codec.Pointer
	// noted has the values of Drawer.changing.
	noted dense.Array
	// What ReadAll returned last.
	entities []ecs.Entity
	packed   dense.Array
}

func newKept(column *schema.Column, component ecs.ID) *kept {
	form := blend.NewForm(column)
	return &kept{
		history: newHistory(), form: form, column: column, component: component, scratch: column.New(),
		values: dense.NewArray(form.Size), noted: dense.NewArray(form.Size), packed: dense.NewArray(form.Size),
	}
}

// put takes nil for an absent component.
func (k *kept) put(node uint32, value codec.Pointer) {
	k.values.Fit(len(k.history.nodes))
	if value != nil {
		k.form.Copy(k.values.At(node), value)
	}
}

func (k *kept) newest(key uint32) codec.Pointer { return k.values.At(k.history.trails[key].newest) }

// read writes an entity's value in a view, and reports whether it had the component.
func (k *kept) read(key uint32, view View, value codec.Pointer) (present bool) {
	from, to, share := k.history.find(key, view)
	k.form.Mix(value, k.values.At(from), k.values.At(to), share)
	return k.history.nodes[from].present
}

// links is the past of what each entity hangs from.
type links struct {
	history history
	above   []ecs.Entity // by node
}

func (l *links) start(e, above ecs.Entity, oldest uint64) {
	*dense.Reach(&l.above, l.history.start(e.ID(), true, oldest)) = above
}

func (l *links) add(e, above ecs.Entity, tick, oldest uint64) {
	if above != l.above[l.history.trails[e.ID()].newest] {
		*dense.Reach(&l.above, l.history.add(e.ID(), tick, 0, true, oldest)) = above
	}
}

func (l *links) read(e ecs.Entity, view View) ecs.Entity {
	from, _, _ := l.history.find(e.ID(), view)
	return l.above[from]
}
