package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/bindings/source"
	"github.com/sightline/sightline/internal/codec"
)

// Each shape that holds others gets functions of its own, so that the engine sees one layout at each place in the code.

var numberNames = map[codec.Form]string{codec.IntForm: "int", codec.UintForm: "uint", codec.FloatForm: "float"}

// read returns an expression. into is one for a value that may be filled again.
func (g generator) read(index int, into string) string {
	switch shape := g.Shapes[index]; shape.Form {
	case codec.BoolForm:
		return "from.bool()"
	case codec.IntForm, codec.UintForm, codec.FloatForm:
		return fmt.Sprintf("from.%s%d()", numberNames[shape.Form], 8*shape.Size)
	case codec.EntityForm:
		return "from.uint53()"
	case codec.StringForm:
		return "from.string()"
	case codec.StructForm, codec.ArrayForm:
		return fmt.Sprintf("read%d(from, %s)", index, into)
	}
	return fmt.Sprintf("read%d(from)", index)
}

// reader returns an expression for a function.
func (g generator) reader(index int) string {
	if form := g.Shapes[index].Form; form == codec.StructForm || form == codec.ArrayForm {
		return fmt.Sprint("read", index)
	}
	return "(from) => " + g.read(index, "")
}

// write returns an expression. what is one for the value's name in errors.
func (g generator) write(index int, value, what string) string {
	switch shape := g.Shapes[index]; {
	case shape.Form == codec.BoolForm:
		return fmt.Sprintf("to.bool(%s, %s)", value, what)
	case isBigInt(shape):
		return fmt.Sprintf("to.bigint(%s, %s, %t)", value, what, shape.Form == codec.IntForm)
	case shape.Form == codec.IntForm || shape.Form == codec.UintForm || shape.Form == codec.EntityForm:
		return fmt.Sprintf("to.integer(%s, %s, %d, %t)", value, what, shape.Bytes, shape.Form == codec.IntForm)
	case shape.Form == codec.FloatForm:
		return fmt.Sprintf("to.float(%s, %s, %d)", value, what, shape.Size)
	case shape.Form == codec.StringForm:
		return fmt.Sprintf("to.string(%s, %s)", value, what)
	}
	return fmt.Sprintf("write%d(to, %s, %s)", index, value, what)
}

// zero returns an expression for a new zero value.
func (g generator) zero(index int) string {
	switch shape := g.Shapes[index]; {
	case shape.Form == codec.BoolForm:
		return "false"
	case isBigInt(shape):
		return "0n"
	case shape.Form == codec.StringForm:
		return `""`
	case shape.Form == codec.StructForm:
		return fmt.Sprintf("create%d()", index)
	case g.IsBytes(shape):
		return fmt.Sprintf("new Uint8Array(%d)", shape.Size)
	case shape.Form == codec.ArrayForm:
		return fmt.Sprintf("Array.from({ length: %d }, () => %s)", shape.Size, g.zero(shape.Elem))
	case shape.Form == codec.SliceForm:
		return "[]"
	case shape.Form == codec.PointerForm:
		return "null"
	case shape.Form == codec.MapForm:
		return "new Map()"
	}
	return "0"
}

func (g generator) writeFunctions(t *source.Text, index int) {
	shape := g.Shapes[index]
	var reads, writes []string
	switch shape.Form {
	case codec.StructForm:
		reads, writes = g.structBodies(t, index)
	case codec.ArrayForm:
		reads, writes = g.arrayBodies(shape)
	case codec.SliceForm:
		reads, writes = g.sliceBodies(shape)
	case codec.MapForm:
		reads, writes = g.mapBodies(shape)
	case codec.PointerForm:
		reads = []string{fmt.Sprintf("return from.bool() ? %s : null;", g.read(shape.Elem, "undefined"))}
		writes = []string{"to.bool(value != null, what);", fmt.Sprintf("if (value != null) %s;", g.write(shape.Elem, "value", "what"))}
	default:
		return
	}
	if shape.Form != codec.StructForm && shape.Form != codec.ArrayForm { // no type can contain itself through those alone
		writes = slices.Concat([]string{"to.enter(what);"}, writes, []string{"to.leave();"})
	}
	into := ""
	if shape.Form == codec.StructForm || shape.Form == codec.ArrayForm {
		into = ", into = " + g.zero(index)
	}
	from := "from"
	if shape.Form == codec.StructForm && len(shape.Fields) == 0 {
		from = "_from"
	}
	t.Line("\nfunction read%d(%s%s) {\n  %s\n}", index, from, into, strings.Join(reads, "\n  "))
	t.Line("\nfunction write%d(to, value, what) {\n  %s\n}", index, strings.Join(writes, "\n  "))
}

func (g generator) structBodies(t *source.Text, index int) (reads, writes []string) {
	shape := g.Shapes[index]
	var zeros []string
	writes = []string{"to.struct(value, what);"}
	for _, field := range shape.Fields {
		zeros = append(zeros, field.Name+": "+g.zero(field.Shape))
		reads = append(reads, fmt.Sprintf("into.%s = %s;", field.Name, g.read(field.Shape, "into."+field.Name)))
		writes = append(writes, g.write(field.Shape, "value."+field.Name, fmt.Sprintf("%q", shape.Name+"."+field.Name))+";")
	}
	t.Line("\n// %s\nfunction create%d() {\n  return { %s };\n}", shape.Name, index, strings.Join(zeros, ", "))
	return append(reads, "return into;"), writes
}

func (g generator) arrayBodies(shape description.Shape) (reads, writes []string) {
	reads = []string{fmt.Sprintf("for (let i = 0; i < %d; i++) into[i] = %s;", shape.Size, g.read(shape.Elem, "into[i]")), "return into;"}
	if g.IsBytes(shape) {
		return reads, []string{fmt.Sprintf("to.blob(value, what, %d);", shape.Size)}
	}
	return reads, []string{
		fmt.Sprintf("to.array(value, what, %d);", shape.Size), fmt.Sprintf("for (const each of value) %s;", g.write(shape.Elem, "each", "what")),
	}
}

func (g generator) sliceBodies(shape description.Shape) (reads, writes []string) {
	if g.IsBytes(shape) {
		return []string{"return from.copy(from.count());"}, []string{"to.blob(value, what);"}
	}
	reads = []string{"const list = [];", fmt.Sprintf("for (let left = from.count(); left > 0; left--) list.push(%s);", g.read(shape.Elem, "undefined"))}
	writes = []string{"to.array(value, what);", fmt.Sprintf("for (const each of value) %s;", g.write(shape.Elem, "each", "what"))}
	return append(reads, "return list;"), writes
}

func (g generator) mapBodies(shape description.Shape) (reads, writes []string) {
	reads = []string{
		"const map = new Map();",
		fmt.Sprintf("for (let left = from.count(); left > 0; left--) map.set(%s, %s);", g.read(shape.Key, "undefined"), g.read(shape.Elem, "undefined")),
	}
	writes = []string{
		"to.map(value, what);",
		fmt.Sprintf("for (const [key, each] of value) { %s; %s; }", g.write(shape.Key, "key", "what"), g.write(shape.Elem, "each", "what")),
	}
	return append(reads, "return map;"), writes
}
