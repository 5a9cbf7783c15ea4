package sightline_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// duel is a server with two players. Each owns a hero: Ann's is at X = 0, and Bob's at X = 10.
type duel struct {
	*sightlinetest.Game
	ann, bob           *sightlinetest.Client
	annsHero, bobsHero sightline.Entity
}

func newDuel(schema *sightline.Schema) *duel {
	d := &duel{Game: sightlinetest.New(exiting{}, schema)}
	join := func(x float64) (*sightlinetest.Client, sightline.Entity) {
		client, hero := d.Join(transport.Faults{}), d.Spawn(nil)
		sightline.Set(d, hero, sightline.Position{X: x})
		sightline.Set(d, hero, sightline.Owner{Player: client.ID})
		d.SetPawn(client.ID, hero)
		return client, hero
	}
	d.ann, d.annsHero = join(0)
	d.bob, d.bobsHero = join(10)
	d.Step(1)
	return d
}

func ExampleReplicate_audiences() {
	type Health struct{ Points uint8 }
	type Ammo struct{ Rounds uint16 }
	type Waypoint struct{ X, Y float32 }

	schema := sightline.NewSchema()
	sightline.Replicate[Health](schema)
	sightline.Replicate[Ammo](schema, audience.Owner)
	sightline.Replicate[Waypoint](schema, audience.Team)

	d := newDuel(schema)
	sightline.Set(d, d.annsHero, Health{90})
	sightline.Set(d, d.annsHero, Ammo{30})
	sightline.Set(d, d.annsHero, Waypoint{5, 5})
	printBobsView := func() {
		d.Step(1)
		for e, health := range sightline.All[Health](d.bob) {
			fmt.Println(health, sightline.Get[Ammo](d.bob, e), sightline.Get[Waypoint](d.bob, e))
		}
	}
	printBobsView()
	d.SetTeam(d.ann.ID, 1)
	d.SetTeam(d.bob.ID, 1)
	printBobsView()
	// Output:
	// &{90} <nil> <nil>
	// &{90} <nil> &{5 5}
}

func ExampleSetRule() {
	type Loot struct{ Gold int }
	schema := sightline.NewSchema()
	sightline.Replicate[Loot](schema, audience.Custom)
	d := newDuel(schema)
	server, client, player := d.Server, d.ann.Client, d.ann.ID

	openedBy := map[sightline.Entity]sightline.PlayerID{}
	hasOpened := func(crate sightline.Entity, player sightline.PlayerID, _ sightline.Entity) bool {
		return openedBy[crate] == player
	}
	if err := sightline.SetRule[Loot](server, hasOpened, audience.Reach(4), audience.Refresh(15)); err != nil {
		log.Fatal(err)
	}

	sightline.OnChanged[Loot](client, func(e sightline.Entity) { fmt.Println("gold:", sightline.Get[Loot](client, e).Gold) })
	sightline.OnCleared[Loot](client, func(sightline.Entity) { fmt.Println("out of reach") })
	crate := server.Spawn(func(e sightline.Entity) {
		sightline.Set(server, e, sightline.Position{X: 3})
		sightline.Set(server, e, Loot{Gold: 50})
	})
	d.Step(1)

	openedBy[crate] = player
	server.MarkAudienceDirty(crate)

	d.Step(1)
	sightline.Set(server, d.annsHero, sightline.Position{X: -5})
	d.Step(15)
	// Output:
	// gold: 50
	// out of reach
}

func ExampleReplicateStored() {
	type Item struct {
		Name  string
		Count uint16
	}
	type Inventory struct{ Items []Item }

	schema := sightline.NewSchema()
	sightline.ReplicateStored[Inventory](schema, audience.Owner)

	d := newDuel(schema)
	server, client, hero := d.Server, d.ann.Client, d.annsHero

	sightline.OnChanged[Inventory](client, func(e sightline.Entity) {
		inventory, _ := sightline.StoreOf[Inventory](client).Get(e)
		fmt.Println(inventory.Items)
	})
	err := sightline.StoreOf[Inventory](server).Edit(hero, func(inventory *Inventory) {
		inventory.Items = append(inventory.Items, Item{"arrow", 20})
	})
	if err != nil {
		log.Fatal(err)
	}
	d.Step(1)
	// Output: [{arrow 20}]
}

func ExampleFunctions() {
	type Explored struct{ Rooms uint64 }

	write := func(to []byte, value, base *Explored) []byte {
		if base == nil {
			return binary.LittleEndian.AppendUint64(to, value.Rooms)
		}
		return binary.AppendUvarint(to, value.Rooms^base.Rooms)
	}
	read := func(from []byte, value *Explored, full bool) error {
		if full {
			_, err := binary.Decode(from, binary.LittleEndian, &value.Rooms)
			return err
		}
		flipped, used := binary.Uvarint(from)
		if used <= 0 {
			return errors.New("no varint")
		}
		value.Rooms ^= flipped
		return nil
	}
	schema := sightline.NewSchema()
	sightline.Replicate[Explored](schema, audience.Owner, sightline.Functions(write, read))

	d := newDuel(schema)
	sightline.OnChanged[Explored](d.ann.Client, func(e sightline.Entity) { fmt.Printf("%b\n", sightline.Get[Explored](d.ann, e).Rooms) })
	for _, rooms := range []uint64{0b1000, 0b1010} {
		sightline.Set(d, d.annsHero, Explored{rooms})
		d.Step(1)
	}
	// Output:
	// 1000
	// 1010
}

func ExampleMarkChanged() {
	type Terrain struct{ Heights [256]uint8 }
	schema := sightline.NewSchema()
	sightline.Replicate[Terrain](schema, sightline.Manual)
	d := newDuel(schema)
	chunk := d.Spawn(nil, sightline.ComponentID[Terrain](d))
	d.Step(1)
	sightline.OnChanged[Terrain](d.ann.Client, func(sightline.Entity) { fmt.Println("changed in tick", d.Now()) })

	sightline.Get[Terrain](d, chunk).Heights[7] = 3
	d.Step(5)
	sightline.MarkChanged[Terrain](d, chunk)
	d.Step(1)
	// Output: changed in tick 8
}

func ExampleReplicate_references() {
	type Hunting struct{ Prey sightline.Entity }
	schema := sightline.NewSchema()
	sightline.Replicate[Hunting](schema)
	d := newDuel(schema)
	sightline.Set(d, d.annsHero, Hunting{d.bobsHero})
	printAnnsPrey := func() {
		d.Step(1)
		for _, hunting := range sightline.All[Hunting](d.ann) {
			fmt.Println(sightline.Get[sightline.Position](d.ann, hunting.Prey))
		}
	}

	d.HideFrom(d.ann.ID, d.bobsHero)
	printAnnsPrey()
	d.ShowTo(d.ann.ID, d.bobsHero)
	printAnnsPrey()
	// Output:
	// <nil>
	// &{10 0 0}
}

func ExampleSetRule_cap() {
	type Stock struct{ Loaves int }
	schema := sightline.NewSchema()
	sightline.Replicate[Stock](schema, audience.Custom)
	server := sightlinetest.New(exiting{}, schema)
	anyone := func(sightline.Entity, sightline.PlayerID, sightline.Entity) bool { return true }
	orExit(sightline.SetRule[Stock](server.Server, anyone, audience.Cap(2)))
	for range 3 {
		server.SetPawn(server.Join(transport.Faults{}).ID, server.Spawn(nil))
	}
	sightline.Set(server, server.Spawn(nil), Stock{12})
	server.Step(1)

	for _, client := range server.Clients {
		for _, stock := range sightline.All[Stock](client) {
			fmt.Println("player", client.ID, "sees", stock.Loaves)
		}
	}
	fmt.Println("faults:", len(server.TakeFaults()))
	// Output:
	// player 1 sees 12
	// player 2 sees 12
	// faults: 1
}
