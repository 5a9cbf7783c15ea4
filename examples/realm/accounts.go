package main

import (
	"context"
	"encoding/json"

	"github.com/sightline/sightline"
)

// An account is a row of the game's own database.
type account struct {
	Name string
	Home sightline.Position
}

// accounts stands in for that database, and is keyed by the ticket that a login service would have signed.
// On a cluster, a border runs between these two homes.
var accounts = map[string]account{
	"ticket of ann": {"ann", sightline.Position{X: 90}},
	"ticket of bob": {"bob", sightline.Position{X: 110}},
}

// admit runs on a goroutine of its own, so it may wait for a database.
func admit(_ context.Context, ticket []byte) (sightline.Login, error) {
	found, exists := accounts[string(ticket)]
	if !exists {
		return sightline.Login{}, sightline.Refuse("make an account first")
	}
	data, err := json.Marshal(found)
	return sightline.Login{Identity: found.Name, Data: data}, err
}
