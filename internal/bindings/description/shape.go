package description

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/sightline/sightline/internal/codec"
)

// Shape is a [codec.Shape] with a name. Key, Elem and each field's Shape are indexes in Game.Shapes.
type Shape struct {
	// Name is an identifier that no other shape has. Structs, registered types and the game's named types have one.
	Name string
	Form codec.Form
	// Size is the bytes in a number, or the length of an array.
	Size      int
	Key, Elem int
	Fields    []Field
	// Bytes is the size of every value, or Varying.
	Bytes int
}

// Varying is the size of a shape that holds a string, a slice, a pointer or a map.
const Varying = -1

// Field is a field of a struct.
type Field struct {
	Name  string
	Shape int
}

// parts are a struct's fields, or with no names, a container's key and element.
func (s Shape) parts() []Field {
	switch s.Form {
	case codec.MapForm:
		return []Field{{Shape: s.Key}, {Shape: s.Elem}}
	case codec.ArrayForm, codec.SliceForm, codec.PointerForm:
		return []Field{{Shape: s.Elem}}
	}
	return s.Fields
}

// addShape follows a type and the codec's description of it together. A struct with no name is called after its place.
func (b *builder) addShape(typ reflect.Type, described codec.Description, at uint32, place string) int {
	if index, known := b.indexes[typ]; known {
		return index
	}
	source, index := described[at], len(b.Shapes)
	shape := Shape{Form: source.Form, Size: int(source.Size), Bytes: sizeOf(described, at)}
	switch {
	case shape.Form == codec.EntityForm:
	case typ.PkgPath() != "":
		shape.Name = identifier(typ.Name())
	case shape.Form == codec.StructForm:
		shape.Name = identifier(place)
	}
	place = cmp.Or(shape.Name, place)
	b.indexes[typ], b.goTypes, b.Shapes = index, append(b.goTypes, typ), append(b.Shapes, shape)
	switch shape.Form {
	case codec.StructForm:
		for _, f := range source.Fields {
			if field, _ := typ.FieldByName(f.Name); described[f.Shape].Form != codec.NilForm {
				shape.Fields = append(shape.Fields, Field{f.Name, b.addShape(field.Type, described, f.Shape, place+" "+f.Name)})
			}
		}
	case codec.MapForm:
		shape.Key = b.addShape(typ.Key(), described, source.Key, place+" key")
		shape.Elem = b.addShape(typ.Elem(), described, source.Elem, place+" item")
	case codec.ArrayForm, codec.SliceForm, codec.PointerForm:
		shape.Elem = b.addShape(typ.Elem(), described, source.Elem, place+" item")
	}
	b.Shapes[index] = shape
	return index
}

func sizeOf(described codec.Description, at uint32) (size int) {
	switch shape := described[at]; shape.Form {
	case codec.StringForm, codec.SliceForm, codec.PointerForm, codec.MapForm:
		return Varying
	case codec.EntityForm:
		return 8
	case codec.ArrayForm:
		return max(int(shape.Size)*sizeOf(described, shape.Elem), Varying)
	case codec.StructForm:
		for _, field := range shape.Fields {
			each := sizeOf(described, field.Shape)
			if each == Varying {
				return Varying
			}
			size += each
		}
		return size
	default:
		return int(shape.Size)
	}
}

// words splits a type's name, and leaves out the import path before each type argument.
func words(text string) (list []string) {
	isMark := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' }
	for _, name := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[]*, ", r) }) {
		list = append(list, strings.FieldsFunc(name[strings.LastIndex(name, ".")+1:], isMark)...)
	}
	return list
}

// identifier makes "PairIntVec" of "Pair[int,example.com/game.Vec]". With a capital it is no language's keyword.
func identifier(text string) (name string) {
	for _, each := range words(text) {
		letters := []rune(each)
		if name == "" && unicode.IsNumber(letters[0]) {
			name = "Array"
		}
		name += string(unicode.ToUpper(letters[0])) + string(letters[1:])
	}
	return name
}

// nameShapes puts its package before each name that several shapes share.
func (b *builder) nameShapes() {
	counts := map[string]int{}
	for _, shape := range b.Shapes {
		counts[shape.Name]++
	}
	for i := range b.Shapes {
		if name := b.Shapes[i].Name; name != "" && counts[name] > 1 {
			b.Shapes[i].Name = b.Unused(identifier(path.Base(b.goTypes[i].PkgPath())) + name)
		}
	}
}

// Unused adds underscores to a name until no shape has it.
func (g *Game) Unused(name string) string {
	for slices.ContainsFunc(g.Shapes, func(shape Shape) bool { return shape.Name == name }) {
		name += "_"
	}
	return name
}

// Avoiding returns a copy in which no shape has one of the names that a language's bindings need for themselves.
func (g *Game) Avoiding(reserved ...string) *Game {
	renamed := *g
	renamed.Shapes = slices.Clone(g.Shapes)
	for i, shape := range renamed.Shapes {
		if slices.Contains(reserved, shape.Name) {
			renamed.Shapes[i].Name = renamed.Unused(shape.Name)
		}
	}
	return &renamed
}

// PrefabNames returns an identifier for each prefab, with none twice.
func (g *Game) PrefabNames() (names []string) {
	for _, prefab := range g.Prefabs {
		name := identifier("prefab " + strings.ReplaceAll(prefab, ".", " "))
		if short := []rune(name[len("Prefab"):]); len(short) > 0 && unicode.IsLetter(short[0]) {
			name = string(short)
		}
		for slices.Contains(names, name) || name == "Prefabs" {
			name += "_"
		}
		names = append(names, name)
	}
	return names
}

// IsBytes reports whether a shape is an array or a slice of bytes.
func (g *Game) IsBytes(shape Shape) bool {
	elem := g.Shapes[shape.Elem]
	return (shape.Form == codec.ArrayForm || shape.Form == codec.SliceForm) && elem.Form == codec.UintForm && elem.Size == 1
}
