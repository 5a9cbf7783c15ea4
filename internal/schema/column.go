package schema

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
)

// Audience says which of the players who receive an object also receive one of its components.
type Audience uint8

// The audiences. Package audience documents them.
const (
	Everyone Audience = iota
	Owner
	Team
	Server
	Custom
)

func (a Audience) String() string {
	if names := [...]string{"Everyone", "Owner", "Team", "Server", "Custom"}; int(a) < len(names) {
		return names[a]
	}
	return fmt.Sprintf("Audience(%d)", uint8(a))
}

// Option changes how a component is replicated.
type Option interface{ apply(*Column) error }

func (a Audience) apply(c *Column) error {
	if a > Custom || c.audienceSet && c.Audience != a {
		return fmt.Errorf("%s cannot have the audience %v: it takes one, of the five", c.Name, a)
	}
	c.Audience, c.audienceSet = a, true
	return nil
}

type flag uint8

// The options that take no argument. Package sightline documents them.
const (
	Manual flag = iota
	Unpredicted
	Compensated
)

func (f flag) apply(c *Column) error {
	c.Manual, c.Predicted = c.Manual || f == Manual, c.Predicted && f != Unpredicted
	c.compensated = c.compensated || f == Compensated
	return nil
}

// Functions is the option with which the game writes and reads a type itself.
type Functions struct{ *codec.Functions }

func (f Functions) apply(c *Column) error {
	if c.functions != nil {
		return fmt.Errorf("%s was given Functions twice", c.Name)
	}
	c.functions = f.Functions
	return nil
}

// Column is a replicated type.
type Column struct {
	Identity
	Audience Audience
	Manual   bool
	// Stored is set for a value in the typed store, as against an arche component.
	Stored bool
	// A column has a Plan if it is sent field by field, and else a Codec.
	Plan  *codec.Plan
	Codec *codec.Codec

	// Predicted is set unless only the server can change it: the owner, relayed inputs, and what the game says.
	Predicted bool

	// History is how stored data of its earlier forms is read.
	History stored.History

	// Index is its place in Schema.Columns. One for the Server audience has none, and must not be looked up by it.
	Index int
	// Bit marks a personal column in a mask of them, and is 0 for a public one.
	Bit uint64

	audienceSet, compensated bool
	functions                *codec.Functions
}

// public columns are the same bits for every receiver, so they are encoded once.
func (c *Column) public() bool { return c.Audience == Everyone && c.Plan != nil }

// HasFunctions reports whether the game writes and reads the type itself.
func (c *Column) HasFunctions() bool { return c.functions != nil }

func (c *Column) compile() error {
	if err := c.compileType(); err != nil || !c.compensated {
		return err
	}
	return c.CheckRewindable()
}

// CheckRewindable refuses a type of which a server cannot tell exactly what a player drew: all that may reach a
// client later than the rest of its entity's state.
func (c *Column) CheckRewindable() error {
	var why string
	switch {
	case c.Stored:
		why = "is a stored value"
	case c.Audience != Everyone:
		why = fmt.Sprintf("has the audience %v", c.Audience)
	case c.Plan == nil:
		why = "has Functions"
	case len(c.Plan.Refs) > 0:
		why = "holds an entity"
	default:
		return nil
	}
	return fmt.Errorf("%s %s, so the server cannot tell exactly what a player drew of it: "+
		"put what a shot depends on in a Compensated component of plain numbers that goes to everyone", c.Name, why)
}

func (c *Column) compileType() (err error) {
	if !c.Stored && c.functions == nil {
		c.Plan, err = codec.NewPlan(c.Type)
		return err
	}
	c.Codec, err = codec.New(c.Type, c.functions)
	if !c.Stored {
		return cmp.Or(codec.CheckPlain(c.Type), err)
	}
	return err
}

// checkBuiltIn refuses options for the library's own components that the library could not honor.
func (c *Column) checkBuiltIn(owner, prefab reflect.Type) error {
	switch {
	case (c.Type == owner || c.Type == prefab) && (c.Stored || c.functions != nil):
		return fmt.Errorf("%s is the library's own component: it cannot be stored, or have the game's functions", c.Name)
	case c.Type == owner && (c.Audience == Server || c.Manual):
		return fmt.Errorf("%s cannot be Manual or for the Server audience, since a client must know what it owns: use the Owner audience", c.Name)
	}
	return nil
}

// Transform says where a type keeps its position.
type Transform struct {
	Type reflect.Type
	// Axes are field paths: the two along the ground, then the height, which may be left out.
	Axes []string
	// Precision is the step of the axes that have none by a tag, or 0 to leave them exact.
	Precision float64
}

// leadWith moves the axes to the front of a position's plan.
func (c *Column) leadWith(transform Transform) error {
	if c.Audience != Everyone || c.Plan == nil || c.Manual || !c.Predicted {
		return fmt.Errorf("%s is the position, which goes to everyone who receives the object, field by field and "+
			"without marking: it takes no other audience or option", c.Name)
	}
	if transform.Precision != 0 && !codec.ValidStep(transform.Precision) {
		return fmt.Errorf("the precision is %v, but must be finite and above 0", transform.Precision)
	}
	fields, precisionApplies := c.Plan.Fields, false
	for i, axis := range transform.Axes {
		at := i + slices.IndexFunc(fields[i:], func(f codec.Field) bool { return f.Name == c.Name+"."+axis })
		if at < i || !fields[at].IsFloat() || fields[at].Wraps || fields[at].Quaternion != nil {
			return fmt.Errorf("the axis %q must name a float32 or float64 field of %s, once, and no rotation", axis, c.Name)
		}
		fields[i], fields[at] = fields[at], fields[i]
		if transform.Precision != 0 && !fields[i].Quantized() {
			fields[i].Quantize(transform.Precision)
			precisionApplies = true
		}
	}
	if transform.Precision != 0 && !precisionApplies {
		return fmt.Errorf("the Precision option applies to nothing, since each axis of %s has a step by its tag", c.Name)
	}
	// The swaps may have parted a quaternion's fields, so those go last, in order.
	rank := func(f codec.Field) int {
		if f.Quaternion == nil {
			return -1
		}
		return int(f.Quaternion.Offsets[0]) + f.Part
	}
	slices.SortStableFunc(fields[len(transform.Axes):], func(a, b codec.Field) int { return rank(a) - rank(b) })
	return nil
}

// IsCompensated reports whether a server with lag compensation keeps a column's past.
func (s *Schema) IsCompensated(c *Column) bool { return c == s.Position || c.compensated }
