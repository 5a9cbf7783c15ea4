package csharp

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/bindings/source"
	"github.com/sightline/sightline/internal/codec"
)

// A shape of fixed size is a struct whose memory is its bytes. Any other is a class, an array, a string or a Dictionary.

var numberNames = map[codec.Form]map[int]string{
	codec.BoolForm:  {1: "bool"},
	codec.IntForm:   {1: "sbyte", 2: "short", 4: "int", 8: "long"},
	codec.UintForm:  {1: "byte", 2: "ushort", 4: "uint", 8: "ulong"},
	codec.FloatForm: {4: "float", 8: "double"},
}

func isFixed(shape description.Shape) bool { return shape.Bytes != description.Varying }

func (g generator) typeName(index int) string {
	switch shape := g.Shapes[index]; {
	case shape.Form == codec.EntityForm:
		return "Entity"
	case shape.Form == codec.StringForm:
		return "string"
	case shape.Form == codec.StructForm, shape.Form == codec.ArrayForm && isFixed(shape) && shape.Name != "":
		return shape.Name
	case shape.Form == codec.ArrayForm && isFixed(shape):
		return g.Unused(fmt.Sprintf("Array%dOf%s", shape.Size, g.elementName(shape.Elem)))
	case shape.Form == codec.ArrayForm || shape.Form == codec.SliceForm:
		return g.typeName(shape.Elem) + "[]"
	case shape.Form == codec.PointerForm:
		return g.typeName(shape.Elem) + "?"
	case shape.Form == codec.MapForm:
		return fmt.Sprintf("Dictionary<%s, %s>", g.typeName(shape.Key), g.typeName(shape.Elem))
	default:
		return numberNames[shape.Form][shape.Size]
	}
}

func (g generator) elementName(index int) string {
	name := []rune(g.typeName(index))
	return string(unicode.ToUpper(name[0])) + string(name[1:])
}

// memberName avoids what C# forbids or warns of: the name of the enclosing type, those of Object's methods, and keywords.
func memberName(shape description.Shape, field description.Field) string {
	taken := []string{shape.Name, "Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"}
	switch {
	case slices.Contains(taken, field.Name):
		return field.Name + "_"
	case unicode.IsLower([]rune(field.Name)[0]):
		return "@" + field.Name
	}
	return field.Name
}

// fieldsOf leaves out those that hold nothing, since each would take a byte in C#.
func (g generator) fieldsOf(shape description.Shape) []description.Field {
	return slices.DeleteFunc(slices.Clone(shape.Fields), func(f description.Field) bool { return g.Shapes[f.Shape].Bytes == 0 })
}

const packed = "\n[StructLayout(LayoutKind.Sequential, Pack = 1)]"

func (g generator) declare(t *source.Text, index int) {
	shape := g.Shapes[index]
	if shape.Form == codec.ArrayForm && isFixed(shape) {
		g.declareArray(t, index)
	}
	if shape.Form != codec.StructForm {
		return
	}
	if isFixed(shape) {
		t.Line("%s\npublic partial struct %s\n{", packed, shape.Name)
	} else {
		t.Line("\npublic sealed partial class %s\n{", shape.Name)
	}
	for _, field := range g.fieldsOf(shape) {
		initial := ""
		if inner := g.Shapes[field.Shape]; !isFixed(inner) && inner.Form != codec.PointerForm {
			initial = " = " + g.zero(field.Shape)
		}
		t.Line("    public %s %s%s;", g.typeName(field.Shape), memberName(shape, field), initial)
	}
	t.Line("}")
}

func (g generator) declareArray(t *source.Text, index int) {
	shape, name := g.Shapes[index], g.typeName(index)
	for earlier := range index {
		if g.Shapes[earlier].Form == codec.ArrayForm && g.typeName(earlier) == name {
			return // arrays of two named numbers can be one type here
		}
	}
	t.Line("%s\npublic partial struct %s\n{\n    public const int Length = %d;", packed, name, shape.Size)
	if shape.Bytes > 0 {
		fields := make([]string, shape.Size)
		for i := range fields {
			fields[i] = fmt.Sprint("e", i)
		}
		t.Line(`    private %[1]s %[2]s;

    public %[1]s this[int index]
    {
        get => MemoryMarshal.CreateSpan(ref e0, Length)[index];
        set => MemoryMarshal.CreateSpan(ref e0, Length)[index] = value;
    }

    public %[1]s[] ToArray() => MemoryMarshal.CreateSpan(ref e0, Length).ToArray();`, g.typeName(shape.Elem), strings.Join(fields, ", "))
	}
	t.Line("}")
}

// zero returns an expression for a new zero value.
func (g generator) zero(index int) string {
	switch shape := g.Shapes[index]; {
	case isFixed(shape) || shape.Form == codec.PointerForm:
		return "default"
	case shape.Form == codec.StringForm:
		return `""`
	case shape.Form == codec.ArrayForm:
		return "{ " + strings.Repeat(g.element(shape.Elem)+", ", shape.Size) + "}"
	case shape.Form == codec.SliceForm:
		return fmt.Sprintf("global::System.Array.Empty<%s>()", g.typeName(shape.Elem))
	}
	return "new()"
}

// element is zero for a place inside an array's initializer, where another array needs its type.
func (g generator) element(index int) string {
	if shape := g.Shapes[index]; shape.Form == codec.ArrayForm && !isFixed(shape) {
		return "new " + g.typeName(index) + " " + g.zero(index)
	}
	return g.zero(index)
}
