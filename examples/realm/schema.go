package main

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// The state.
type (
	// Hero is a player's one character. It stays in the world, and stays theirs, while they are away.
	Hero struct{ Name string }
	// Bag is what only a hero's owner knows.
	Bag struct{ Gold, Gems int64 }
	// Offer is on a hero who has gems for sale.
	Offer struct{ Gems, Price int64 }
	// Chest is the one thing in a dungeon.
	Chest struct{ Gems int64 }
)

// The commands.
type (
	// Delve takes the sender's hero into a dungeon of their own.
	Delve struct{}
	// Loot empties a chest, and takes the hero back to town.
	Loot struct{ Chest sightline.Entity }
	// Sell puts up an offer.
	Sell struct{ Offer Offer }
	// Buy repeats the offer that the buyer saw, so that the seller cannot change it at the last moment.
	Buy struct {
		Seller sightline.Entity
		Offer  Offer
	}
)

// purse is what the first release stored in place of a Bag.
type purse struct{ Coins int32 }

func newSchema() *sightline.Schema {
	schema := sightline.NewSchema()
	sightline.ReplicateStored[Hero](schema) // a string cannot be in a component
	sightline.Replicate[Bag](schema, audience.Owner, sightline.Formerly("Purse"),
		sightline.Migrate(1, func(old purse) (Bag, error) { return Bag{Gold: int64(old.Coins)}, nil }))
	sightline.Replicate[Offer](schema)
	sightline.Replicate[Chest](schema)
	sightline.RegisterCommand[Delve](schema)
	sightline.RegisterCommand[Loot](schema)
	sightline.RegisterCommand[Sell](schema)
	sightline.RegisterCommand[Buy](schema)
	return schema
}
