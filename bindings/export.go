// Package bindings makes a game's client a WebAssembly module for TypeScript, or a C library for C#. The game writes
// a main that calls [Export], and runs the command sightline-bindings on it. docs/other-languages.md is the manual.
package bindings

import "github.com/sightline/sightline"

// Export is the last call of the main. setUp may be nil. It is given each new client, to add the systems that predict
// the server's and to fill the client's Walls.
//
// In WebAssembly it serves the page and never returns. As an ordinary program it describes the schema on standard
// output, which is how the command reads it, so the main must build for the machine too.
func Export(schema *sightline.Schema, setUp func(*sightline.Client) error) { export(schema, setUp) }
