// Package cheader generates the headers of a game's C library.
package cheader

import (
	"embed"
	"fmt"
	"strings"

	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/bindings/source"
	"github.com/sightline/sightline/internal/codec"
)

//go:embed runtime
var embedded embed.FS

// Generate returns sightline.h, and game.h, which has a struct for each type of fixed size.
func Generate(game *description.Game) (source.Files, error) {
	g := generator{Game: game, declared: map[int]bool{}}
	g.Line("%s\n\n#ifndef GAME_H\n#define GAME_H\n\n#include \"sightline.h\"\n", source.Header)
	g.Line("#define GAME_MANIFEST %q\n", game.Manifest())
	for i, typ := range game.Types {
		g.Line("#define GAME_TYPE_%s %du // %s", game.Name(typ), i, strings.Trim(fmt.Sprintf("%q", typ.Roles), "[]"))
	}
	for i, name := range game.PrefabNames() {
		g.Line("#define GAME_PREFAB_%s %du", name, i+1)
	}
	g.Line("\n#pragma pack(push, 1)")
	for i := range game.Shapes {
		g.declare(i)
	}
	g.Line("#pragma pack(pop)\n\n#endif")
	files := source.Files{"game.h": g.String()}
	return files, files.Copy(embedded, "runtime", "")
}

type generator struct {
	*description.Game
	source.Text
	declared map[int]bool
}

// declare puts a type after those that it is made of. C has no type that holds nothing.
func (g *generator) declare(index int) {
	shape := g.Shapes[index]
	if g.declared[index] || shape.Bytes <= 0 {
		return
	}
	g.declared[index] = true
	if shape.Form == codec.ArrayForm {
		g.declare(shape.Elem)
	}
	var fields strings.Builder
	for _, field := range shape.Fields {
		g.declare(field.Shape)
		if inner := g.Shapes[field.Shape]; inner.Bytes > 0 {
			fmt.Fprintf(&fields, "    %s;\n", g.variable(inner, field.Name))
		}
	}
	if shape.Form == codec.StructForm {
		g.Line("typedef struct {\n%s} game_%s;", &fields, shape.Name)
	} else if name := shape.Name; name != "" {
		shape.Name = ""
		g.Line("typedef %s;", g.variable(shape, "game_"+name))
	}
}

// variable returns the declaration of a name.
func (g *generator) variable(shape description.Shape, name string) string {
	switch {
	case shape.Name != "":
		return "game_" + shape.Name + " " + name
	case shape.Form == codec.ArrayForm:
		return g.variable(g.Shapes[shape.Elem], fmt.Sprintf("%s[%d]", name, shape.Size))
	case shape.Form == codec.EntityForm:
		return "sightline_entity " + name
	case shape.Form == codec.BoolForm:
		return "bool " + name
	case shape.Form == codec.IntForm:
		return fmt.Sprintf("int%d_t %s", 8*shape.Size, name)
	case shape.Form == codec.UintForm:
		return fmt.Sprintf("uint%d_t %s", 8*shape.Size, name)
	case shape.Size == 4:
		return "float " + name
	}
	return "double " + name
}
