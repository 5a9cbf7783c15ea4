// Package typescript generates an ES module with its declarations. The part that is the same for every game is in
// runtime/, and declarations/ is what tsc makes of that.
package typescript

import (
	"embed"
	"errors"
	"fmt"
	"strings"

	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/bindings/source"
	"github.com/sightline/sightline/internal/codec"
)

//go:embed runtime declarations
var embedded embed.FS

// reserved are the names that the module exports or uses itself.
var reserved = []string{
	"Client", "Column", "Entity", "Held", "Stop", "Link", "Options", "Prefabs", "SightlineError", "Type", "Array", "Map", "Object", "Promise", "URL", "Uint8Array",
}

// Generate returns all files but client.wasm, and sightline/wasm_exec.js, which come from the Go toolchain.
func Generate(game *description.Game) (source.Files, error) {
	g := generator{game.Avoiding(reserved...)}
	files := source.Files{
		"index.js":     g.module(game.Manifest()),
		"index.d.ts":   g.declarations(),
		"package.json": packageFile,
	}
	return files, errors.Join(files.Copy(embedded, "runtime", "sightline/"), files.Copy(embedded, "declarations", "sightline/"))
}

// packageFile has Node take the files for ES modules, wherever the folder is put.
const packageFile = `{ "type": "module", "main": "index.js", "types": "index.d.ts" }
`

type generator struct{ *description.Game }

const reexports = `export { Client } from "./sightline/client.js";
export { SightlineError } from "./sightline/error.js";
export { Column } from "./sightline/types.js";`

func (g generator) module(manifest string) string {
	var t source.Text
	t.Line("%s\n", source.Header)
	t.Line(`import "./sightline/wasm_exec.js";`)
	t.Line(`import { open } from "./sightline/client.js";`)
	t.Line("\n%s", reexports)
	for i := range g.Shapes {
		g.writeFunctions(&t, i)
	}
	var names []string
	for i, typ := range g.Types {
		var roles []string
		for _, role := range typ.Roles {
			roles = append(roles, fmt.Sprintf("%q: true", role))
		}
		names = append(names, g.Name(typ))
		t.Line("\nexport const %s = Object.freeze({", g.Name(typ))
		t.Line("  name: %q, roles: { %s }, index: %d, size: %d,", g.Name(typ), strings.Join(roles, ", "), i, g.Shapes[typ.Shape].Bytes)
		t.Line("  create: () => %s,", g.zero(typ.Shape))
		t.Line("  read: %s,", g.reader(typ.Shape))
		t.Line("  write: (to, value, what) => %s,\n});", g.write(typ.Shape, "value", "what"))
	}
	t.Line("\nexport const Prefabs = Object.freeze({")
	for i, name := range g.PrefabNames() {
		t.Line("  %s: %d,", name, i+1)
	}
	t.Line("});\n\nconst game = {\n  manifest: %q,\n  types: [%s],", manifest, strings.Join(names, ", "))
	t.Line("  wasm: new URL(\"./client.wasm\", import.meta.url),\n};\n")
	t.Line("export function connect(server, options) {\n  return open(game, server, options);\n}")
	return t.String()
}

func (g generator) declarations() string {
	var t source.Text
	t.Line("%s\n", source.Header)
	t.Line(`import type { Client, Held, Stop } from "./sightline/client.js";`)
	t.Line(`import type { Link, Options } from "./sightline/options.js";`)
	t.Line(`import type { Entity, Type } from "./sightline/types.js";`)
	t.Line("\n%s\nexport type { Entity, Held, Link, Options, Stop, Type };\n", reexports)
	t.Line("/** Loads the client, which connects in the background. If that fails, its `advance` throws why. Bytes are played as a replay. */")
	t.Line("export function connect(server: string | URL | Link | Uint8Array, options?: Options): Promise<Client>;")
	for _, shape := range g.Shapes {
		switch {
		case shape.Form == codec.StructForm:
			t.Line("\nexport interface %s {", shape.Name)
			for _, field := range shape.Fields {
				t.Line("  %s: %s;", field.Name, g.typeName(field.Shape))
			}
			t.Line("}")
		case shape.Name != "":
			t.Line("\nexport type %s = %s;", shape.Name, g.underlying(shape))
		}
	}
	t.Line("")
	for _, typ := range g.Types {
		var roles []string
		for _, role := range typ.Roles {
			roles = append(roles, fmt.Sprintf("%q", role))
		}
		t.Line("export const %s: Type<%[1]s, %s>;", g.Name(typ), strings.Join(roles, " | "))
	}
	t.Line("\nexport const Prefabs: {")
	for i, name := range g.PrefabNames() {
		t.Line("  readonly %s: %d;", name, i+1)
	}
	t.Line("};")
	return t.String()
}

func (g generator) typeName(index int) string {
	if shape := g.Shapes[index]; shape.Name == "" {
		return g.underlying(shape)
	}
	return g.Shapes[index].Name
}

func (g generator) underlying(shape description.Shape) string {
	switch {
	case shape.Form == codec.BoolForm:
		return "boolean"
	case isBigInt(shape):
		return "bigint"
	case shape.Form == codec.EntityForm:
		return "Entity"
	case shape.Form == codec.StringForm:
		return "string"
	case g.IsBytes(shape):
		return "Uint8Array"
	case shape.Form == codec.ArrayForm || shape.Form == codec.SliceForm:
		return g.typeName(shape.Elem) + "[]"
	case shape.Form == codec.PointerForm:
		return "(" + g.typeName(shape.Elem) + " | null)"
	case shape.Form == codec.MapForm:
		return fmt.Sprintf("Map<%s, %s>", g.typeName(shape.Key), g.typeName(shape.Elem))
	}
	return "number"
}

func isBigInt(shape description.Shape) bool {
	return (shape.Form == codec.IntForm || shape.Form == codec.UintForm) && shape.Size == 8
}
