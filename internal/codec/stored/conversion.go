package stored

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/sightline/sightline/internal/codec"
)

var (
	// ErrDropped is wrapped by the error for stored data that this program has no place for, or would cut short.
	ErrDropped = errors.New("stored data would be lost")
	// ErrTooNew is wrapped by the error for data of a later version.
	ErrTooNew = errors.New("the data is from a later version")
)

// Unknown is the Target of an entry that matches no type.
const Unknown = -1

// A Conversion turns the values of a catalog's entry into those of one of this program's types. Any goroutine may use it.
type Conversion struct {
	Entry *Entry
	// Target is the type's place among those given to Match, or Unknown.
	Target int
	// Err is why Convert fails for every value.
	Err error
	// Same is set if the bytes need no converting.
	Same bool
	// Extended is set if all that stands in the way is that the entry has more fields. Narrow and Widen then work.
	Extended bool

	steps         []step
	narrow, widen *plan
}

// A step appends a value in its next form.
type step func(to, data []byte) ([]byte, error)

func (c *Conversion) compile(t *Type) error {
	name, version, description := t.Name, c.Entry.Version, c.Entry.Description
	if version > t.version() {
		return fmt.Errorf("%w: %s has version %d, and this program knows up to %d", ErrTooNew, name, version, t.version())
	}
	if t.Codec == nil || description == nil {
		c.Same = t.Codec == nil && description == nil && version == t.version()
		if !c.Same {
			return fmt.Errorf("%w: %s is written by the game's own functions, now or in the stored data, and cannot be converted", ErrDropped, name)
		}
		return nil
	}
	for ; version < t.version(); version++ {
		migration := t.migrationFrom(version)
		if migration == nil {
			return fmt.Errorf("%w: %s has no migration from version %d", ErrDropped, name, version)
		}
		before, after := codec.NewStored(migration.before), codec.NewStored(migration.after)
		if _, err := c.reshape(name, description, before.Describe()); err != nil {
			return fmt.Errorf("the migration from version %d: %w", version, err)
		}
		c.steps, description = append(c.steps, migration.run(name, before, after)), after.Describe()
	}
	narrow, err := c.reshape(name, description, t.describe())
	if narrow != nil && err != nil && c.Entry.Version == version {
		back := planner{}
		c.narrow, c.widen = narrow, back.plan(name, narrow.to, narrow.from)
		c.Extended = back.err == nil && len(back.dropped) == 0 && !back.altered
	}
	c.Same = err == nil && len(c.steps) == 0
	return err
}

// reshape adds the step between two descriptions, if they differ. It returns a plan with its error if that only drops fields.
func (c *Conversion) reshape(name string, from, to codec.Description) (*plan, error) {
	if describeAlike(from, to) {
		return nil, nil
	}
	source, err := link(from)
	if err != nil {
		return nil, fmt.Errorf("the description of %s: %w", name, err)
	}
	target, err := link(to)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	p := planner{}
	root := p.plan(name, source, target)
	if p.err != nil {
		return nil, p.err
	}
	if len(p.dropped) > 0 {
		return root, fmt.Errorf("%w: there is no longer a field %s", ErrDropped, strings.Join(p.dropped, ", "))
	}
	c.steps = append(c.steps, func(to, data []byte) ([]byte, error) { return root.apply(to, data, nil) })
	return root, nil
}

// describeAlike compares bytes, to which a nil list and an empty one are the same.
func describeAlike(a, b codec.Description) bool {
	return bytes.Equal(codec.Marshal(nil, &a, nil), codec.Marshal(nil, &b, nil))
}

// Convert appends one value as the target's codec would have written it, but for the order of a map's entries.
func (c *Conversion) Convert(to, data []byte) (_ []byte, err error) {
	if c.Err != nil {
		return to, c.Err
	}
	if c.Same {
		return append(to, data...), nil
	}
	last := len(c.steps) - 1
	for _, step := range c.steps[:last] {
		data, err = step(nil, data)
		if err != nil {
			return to, err
		}
	}
	return c.steps[last](to, data)
}

// Narrow is Convert for an Extended entry: it leaves out the fields that this program lacks. The caller keeps data for Widen.
func (c *Conversion) Narrow(to, data []byte) ([]byte, error) { return c.narrow.apply(to, data, nil) }

// Widen appends a value of this program's as a value of an Extended entry. The fields that it lacks come from the
// original, which was given to Narrow, or are zero if that is nil. They follow a map's keys. In a slice they follow an
// element that has not changed to wherever it has moved, and stay with one that has changed in its place.
func (c *Conversion) Widen(to, value, original []byte) ([]byte, error) {
	if original != nil {
		if err := c.narrow.from.check(original); err != nil {
			return to, err
		}
	}
	return c.widen.apply(to, value, &donor{original, c.narrow})
}
