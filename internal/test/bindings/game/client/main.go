// Command client exports the test game.
package main

import (
	"github.com/sightline/sightline/bindings"
	_ "github.com/sightline/sightline/bindings/replays"
	"github.com/sightline/sightline/internal/test/bindings/game"
)

func main() { bindings.Export(game.Schema(), game.SetUpClient) }
