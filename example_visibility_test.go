package sightline_test

import (
	"fmt"
	"log"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// sightStage is a server and its clients, for the examples of visibility and of entities.
type sightStage struct{ *sightlinetest.Game }

func (sightStage) Helper()                           {}
func (sightStage) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }

func newSightStage(schema *sightline.Schema, options ...sightline.ServerOption) sightStage {
	return sightStage{sightlinetest.New(sightStage{}, schema, options...)}
}

func (s sightStage) join() *sightlinetest.Client { return s.Join(transport.Faults{}) }

// put spawns an object that is received by those who see it.
func (s sightStage) put(x, y float64) sightline.Entity {
	return s.Spawn(func(e sightline.Entity) {
		sightline.Set(s, e, sightline.Position{X: x, Y: y})
		sightline.Set(s, e, sightline.ScopeSight)
	})
}

// scout spawns an object that sees 10 m for a player.
func (s sightStage) scout(player sightline.PlayerID, x, y float64) sightline.Entity {
	e := s.put(x, y)
	sightline.Set(s, e, sightline.Owner{Player: player})
	sightline.Set(s, e, sightline.Sight{Radius: 10})
	return e
}

func (s sightStage) wall(walls *spatial.Walls, x1, y1, x2, y2 float64) spatial.WallID {
	id, err := walls.Add(spatial.Wall{From: spatial.Point{X: x1, Y: y1}, To: spatial.Point{X: x2, Y: y2}})
	if err != nil {
		log.Fatal(err)
	}
	return id
}

func ExampleServer_Explain() {
	server := newSightStage(sightline.NewSchema())
	player := server.AddPlayer()
	server.scout(player, 0, 0)
	horse, rider := server.put(6, 0), server.put(0, 0)
	if err := server.Attach(rider, horse); err != nil {
		log.Fatal(err)
	}
	server.wall(server.Walls, 3, -2, 3, 2)
	server.Step(1)

	why := server.Explain(player, rider)
	fmt.Println(why)
	fmt.Println(why.Received, why.Denial, why.Sight.Top == horse, why.Sight.Wall)
	fmt.Println(why.Components[0])
	// Output:
	// hidden: attached under 2, which is behind wall 1
	// false out of sight true 1
	// Position is hidden: its entity is not received
}

func ExampleSim_SightOutline() {
	schema := sightline.NewSchema()
	sightline.Replicate[sightline.Sight](schema, audience.Team)
	server := newSightStage(schema)
	client := server.join()
	sightline.Get[sightline.Sight](server, server.scout(client.ID, 0, 0)).Angle = 1.57
	server.wall(client.Walls, 3, -9, 3, 9)
	server.Step(2)

	for source := range sightline.All[sightline.Sight](client) {
		fmt.Printf("%.0f\n", client.SightOutline(nil, source))
	}
	// Output: [{0 0 0} {3 -3 0} {3 3 0}]
}
