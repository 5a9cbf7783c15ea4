// Command client exports the test game.
package main

import (
	"github.com/sightline/sightline/bindings"
	"github.com/sightline/sightline/internal/test/bindings/game"
)

func main() { bindings.Export(game.Schema(), game.SetUpClient) }
