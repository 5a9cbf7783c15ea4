package csharp

import (
	"fmt"

	"github.com/sightline/sightline/internal/bindings/source"
	"github.com/sightline/sightline/internal/codec"
)

func (g generator) writeCodecs(t *source.Text) {
	t.Line("\ninternal static class Codecs\n{")
	for i, typ := range g.Types {
		t.Line("    public static readonly Codec<%s> Of%d = new(%q, %[2]d, %[4]d, from => %s, (to, value) => %s);",
			g.typeName(typ.Shape), i, g.Name(typ), g.Shapes[typ.Shape].Bytes, g.read(typ.Shape), g.write(typ.Shape, "value", fmt.Sprintf("%q", g.Name(typ))))
	}
	for i, shape := range g.Shapes {
		if !isFixed(shape) && shape.Form != codec.StringForm {
			g.writeFunctions(t, i)
		}
	}
	t.Line("}")
}

// read returns an expression.
func (g generator) read(index int) string {
	switch shape := g.Shapes[index]; {
	case isFixed(shape):
		return fmt.Sprintf("from.Fixed<%s>(%d)", g.typeName(index), shape.Bytes)
	case shape.Form == codec.StringForm:
		return "from.Text()"
	}
	return fmt.Sprintf("Read%d(from)", index)
}

// write returns an expression. what is one for the value's name in errors.
func (g generator) write(index int, value, what string) string {
	switch shape := g.Shapes[index]; {
	case isFixed(shape):
		return fmt.Sprintf("to.Fixed(%s, %d)", value, shape.Bytes)
	case shape.Form == codec.StringForm:
		return fmt.Sprintf("to.Text(%s, %s)", value, what)
	}
	return fmt.Sprintf("Write%d(to, %s, %s)", index, value, what)
}

func (g generator) writeFunctions(t *source.Text, index int) {
	shape, name := g.Shapes[index], g.typeName(index)
	reader := func(index int) string { return "from => " + g.read(index) }
	writer := func(index int) string { return "(to, each) => " + g.write(index, "each", "what") }
	var read string
	var writes []string
	switch shape.Form {
	case codec.StructForm:
		read, writes = "new()\n    {\n", []string{"to.Enter(value, what)"}
		for _, field := range g.fieldsOf(shape) {
			member := memberName(shape, field)
			read += fmt.Sprintf("        %s = %s,\n", member, g.read(field.Shape))
			writes = append(writes, g.write(field.Shape, "value."+member, fmt.Sprintf("%q", shape.Name+"."+field.Name)))
		}
		read, writes = read+"    }", append(writes, "to.Leave()")
	case codec.ArrayForm:
		read = fmt.Sprintf("from.Items(%d, %s)", shape.Size, reader(shape.Elem))
		writes = []string{fmt.Sprintf("to.Items(value, what, %d, %s)", shape.Size, writer(shape.Elem))}
	case codec.SliceForm:
		read = fmt.Sprintf("from.Items(from.Count(), %s)", reader(shape.Elem))
		writes = []string{fmt.Sprintf("to.Items(value, what, -1, %s)", writer(shape.Elem))}
	case codec.MapForm:
		read = fmt.Sprintf("from.Entries(%s, %s)", reader(shape.Key), reader(shape.Elem))
		writes = []string{fmt.Sprintf("to.Entries(value, what, %s, %s)", writer(shape.Key), writer(shape.Elem))}
	case codec.PointerForm:
		read = fmt.Sprintf("from.Flag() ? %s : null", g.read(shape.Elem))
		writes = []string{"to.Flag(value != null)", "if (value is { } present) " + g.write(shape.Elem, "present", "what")}
	}
	t.Line("\n    private static %s Read%d(ValueReader from) => %s;", name, index, read)
	t.Line("\n    private static void Write%d(ValueWriter to, %s value, string what)\n    {", index, name)
	for _, statement := range writes {
		t.Line("        %s;", statement)
	}
	t.Line("    }")
}
