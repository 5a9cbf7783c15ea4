package stored

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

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
	// OnlyAdds is set if the type has at most gained fields or reordered them: no name, number type or version has changed.
	OnlyAdds bool

	steps []step
	// narrows is set if Err is only for fields that the type no longer has.
	narrows bool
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
		c.OnlyAdds = c.Same && c.Entry.Name == name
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
		p := c.reshape(name, description, before.Describe())
		if err := p.failure(); err != nil {
			return fmt.Errorf("the migration from version %d: %w", version, err)
		}
		c.steps, description = append(c.steps, migration.run(name, before, after)), after.Describe()
	}
	p := c.reshape(name, description, t.describe())
	err := p.failure()
	c.Same, c.narrows = err == nil && len(c.steps) == 0, p.err == nil
	c.OnlyAdds = err == nil && !p.altered && c.Entry.Version == version && c.Entry.Name == name
	return err
}

// reshape adds the step between two descriptions, if they differ, and returns what planning it found.
func (c *Conversion) reshape(name string, from, to codec.Description) (p planner) {
	if describeAlike(from, to) {
		return p
	}
	source, sourceErr := link(from)
	target, targetErr := link(to)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return planner{err: fmt.Errorf("the description of %s: %w", name, err)}
	}
	c.steps = append(c.steps, p.plan(name, source, target).apply)
	return p
}

// describeAlike compares bytes, to which a nil list and an empty one are the same.
func describeAlike(a, b codec.Description) bool {
	return bytes.Equal(codec.Marshal(nil, &a, nil), codec.Marshal(nil, &b, nil))
}

// Convert appends one value as the target's codec would have written it, but for the order of a map's entries.
func (c *Conversion) Convert(to, data []byte) ([]byte, error) {
	if c.Err != nil {
		return to, c.Err
	}
	return c.Narrow(to, data)
}

// Narrow is Convert for a copy that nothing is stored from. It leaves out the fields that this program lacks.
func (c *Conversion) Narrow(to, data []byte) (_ []byte, err error) {
	if c.Err != nil && !c.narrows {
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
