package sightline_test

import (
	"errors"
	"log"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/transport"
)

func orExit(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// exiting stands for a *testing.T, which an example does not have.
type exiting struct{}

func (exiting) Helper()                           {}
func (exiting) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }

// linkedPair makes a server and one client. step runs a tick, and then updates the client.
func linkedPair(schema *sightline.Schema, options ...sightline.ServerOption) (server *sightline.Server, client *sightline.Client, step func()) {
	server, err := sightline.NewServer(sightline.NewWorld(), schema, options...)
	orExit(err)
	serverEnd, clientEnd := transport.Pipe()
	orExit(server.Connect(server.AddPlayer(), serverEnd))
	client, err = sightline.NewClient(sightline.NewWorld(), schema, clientEnd)
	orExit(err)
	return server, client, func() { orExit(errors.Join(server.Tick(), client.Update())) }
}

// sightStage is a server and its clients, for the examples of visibility and of entities.
type sightStage struct{ *sightlinetest.Game }

func newSightStage(schema *sightline.Schema, options ...sightline.ServerOption) sightStage {
	return sightStage{sightlinetest.New(exiting{}, schema, options...)}
}

func (s sightStage) join() *sightlinetest.Client { return s.Join(transport.Faults{}) }

// put spawns an object that is received by those who see it.
func (s sightStage) put(x float64) sightline.Entity {
	return s.Spawn(func(e sightline.Entity) {
		sightline.Set(s, e, sightline.Position{X: x})
		sightline.Set(s, e, sightline.ScopeSight)
	})
}

// scout spawns an object that sees 10 m from the origin for a player.
func (s sightStage) scout(player sightline.PlayerID) sightline.Entity {
	e := s.put(0)
	sightline.Set(s, e, sightline.Owner{Player: player})
	sightline.Set(s, e, sightline.Sight{Radius: 10})
	return e
}

// wall stands across the way 3 m from the origin.
func (s sightStage) wall(walls *spatial.Walls, halfLength float64) {
	if _, err := walls.Add(spatial.Wall{From: spatial.Point{X: 3, Y: -halfLength}, To: spatial.Point{X: 3, Y: halfLength}}); err != nil {
		log.Fatal(err)
	}
}
