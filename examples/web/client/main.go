// Command client is the game's client, for other languages.
package main

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bindings"
	"github.com/sightline/sightline/examples/web/rules"
)

//go:generate go run github.com/sightline/sightline/cmd/sightline-bindings -ts ../page/client

func main() {
	bindings.Export(rules.Schema(), func(client *sightline.Client) error {
		client.AddSystem(rules.Move)
		return nil
	})
}
