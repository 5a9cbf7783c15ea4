package codec

import (
	"reflect"
	"strings"
)

// A Description says how to read a type's exact bytes without the type. Its first shape is the type's, and shapes name
// each other by their places in it. Descriptions are stored, so neither these types nor the numbers of the forms may change.
type Description []Shape

// A Shape is a type, or one inside it.
type Shape struct {
	Form Form
	// Size is the bytes in a number, or the length of an array.
	Size      uint32
	Key, Elem uint32
	Fields    []ShapeField
}

// A ShapeField is a field of a struct.
type ShapeField struct {
	Name string
	// Formerly are the names in its `formerly:"..."` tag.
	Formerly []string
	Shape    uint32
}

// Form is a kind of shape.
type Form uint8

// The forms.
const (
	BoolForm Form = iota
	IntForm
	UintForm
	FloatForm
	ComplexForm
	EntityForm
	StringForm
	MarshaledForm
	StructForm
	ArrayForm
	SliceForm
	PointerForm
	MapForm
	// NilForm is a function, channel or interface. It is nil, and takes no bytes.
	NilForm
)

var forms = [...]Form{
	entityKind: EntityForm, structKind: StructForm, arrayKind: ArrayForm, stringKind: StringForm, sliceKind: SliceForm,
	pointerKind: PointerForm, mapKind: MapForm, binaryKind: MarshaledForm, opaqueKind: NilForm,
}

// Describe describes the bytes that Append writes.
func (x *Exact) Describe() Description {
	nodes, places := x.root.numbered()
	description := make(Description, len(nodes))
	for i, n := range nodes {
		shape := Shape{Form: forms[n.kind], Key: places[n.key], Elem: places[n.elem]}
		switch n.kind {
		case numberKind:
			shape.Form, shape.Size = numberForm(n.typ.Kind()), uint32(n.size)
		case arrayKind:
			shape.Size = uint32(n.typ.Len())
		}
		for _, m := range n.members {
			formerly := strings.Fields(strings.ReplaceAll(m.Tag.Get("formerly"), ",", " "))
			shape.Fields = append(shape.Fields, ShapeField{m.Name, formerly, places[m.node]})
		}
		description[i] = shape
	}
	return description
}

func numberForm(kind reflect.Kind) Form {
	switch {
	case kind == reflect.Bool:
		return BoolForm
	case kind <= reflect.Int64:
		return IntForm
	case kind <= reflect.Uintptr:
		return UintForm
	case kind <= reflect.Float64:
		return FloatForm
	}
	return ComplexForm
}
