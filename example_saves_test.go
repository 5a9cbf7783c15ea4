package sightline_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sightline/sightline"
)

func persistentServer(schema *sightline.Schema) *sightline.Server {
	server, err := sightline.NewServer(sightline.NewWorld(), schema, sightline.Persistent())
	orExit(err)
	return server
}

func ExampleSim_SaveWorld() {
	type Health struct{ Points uint8 }
	type Quests struct{ Done []string }
	type Path struct{ Steps []sightline.Position }
	folder, err := os.MkdirTemp("", "saves")
	orExit(err)
	defer os.RemoveAll(folder)
	path, written := filepath.Join(folder, "world.save"), make(chan error, 1)

	schema := sightline.NewSchema()
	sightline.Replicate[Health](schema) // sent and saved
	sightline.Persist[Quests](schema)   // saved, and never sent
	sightline.Transient[Path](schema)   // neither

	server := persistentServer(schema)
	house := server.Spawn(nil)
	sightline.Set(server, house, sightline.Owner{Player: server.AddPlayerAs("ann")})

	save, err := server.SaveWorld() // a quick copy
	if err != nil {
		log.Fatal(err)
	}
	go func() { written <- save.WriteFile(path) }()

	orExit(<-written)
	data, err := os.ReadFile(path)
	orExit(err)
	restarted := persistentServer(schema)
	entities, err := restarted.Load(data)
	orExit(err)
	fmt.Println(restarted.OwnerIdentity(entities[0]))
	// Output: ann
}

func ExampleSim_SaveObjects() {
	server, database := persistentServer(sightline.NewSchema()), map[string][]byte{}

	server.OnLeave(func(player sightline.PlayerID) {
		hero := server.Pawn(player)
		save, err := server.SaveObjects(hero)
		if err != nil {
			log.Print(err) // the hero stays in the world, and is still theirs
			return
		}
		database[server.Identity(player)], err = save.Bytes()
		orExit(err)
		server.Despawn(hero)
	})

	ann, hero := server.AddPlayerAs("ann"), server.Spawn(nil)
	sightline.Set(server, hero, sightline.Position{X: 7})
	server.SetPawn(ann, hero)
	server.RemovePlayer(ann, "good night")

	ann = server.AddPlayerAs("ann")
	_, err := server.Load(database["ann"])
	orExit(err)
	fmt.Println(*sightline.Get[sightline.Position](server, server.Pawn(ann)))
	// Output: {7 0 0}
}

func ExampleMigrate() {
	type Purse struct{ Gold int32 }
	before := sightline.NewSchema()
	sightline.Replicate[Purse](before)
	server := persistentServer(before)
	sightline.Set(server, server.Spawn(nil), Purse{3})
	save, err := server.SaveWorld()
	orExit(err)
	data, err := save.Bytes()
	orExit(err)

	schema := sightline.NewSchema()
	type purseV1 struct{ Gold int32 }
	type Wallet struct{ Copper int64 }
	sightline.Replicate[Wallet](schema, sightline.Formerly("Purse"),
		sightline.Migrate(1, func(old purseV1) (Wallet, error) {
			return Wallet{Copper: 100 * int64(old.Gold)}, nil
		}))

	patched := persistentServer(schema)
	entities, err := patched.Load(data)
	orExit(err)
	fmt.Println(*sightline.Get[Wallet](patched, entities[0]))
	// Output: {300}
}
