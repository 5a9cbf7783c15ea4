// Command web is the shooter's client, for the page as WebAssembly and for the C# bot as a C library.
package main

import (
	"github.com/sightline/sightline/bindings"
	"github.com/sightline/sightline/examples/shooter/game"
)

//go:generate go run github.com/sightline/sightline/cmd/sightline-bindings -ts ../page/client

func main() {
	bindings.Export(game.Schema(), game.SetUpClient)
}
