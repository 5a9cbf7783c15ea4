package integration

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/test/integration/testdata/life"
	"github.com/sightline/sightline/internal/test/integration/testdata/mana"
	moved "github.com/sightline/sightline/internal/test/integration/testdata/moved/life"
	"github.com/sightline/sightline/transport"
)

func schemaOf(registrations ...func(*sightline.Schema)) *sightline.Schema {
	schema := sightline.NewSchema()
	for _, register := range registrations {
		register(schema)
	}
	return schema
}

// twoBuilds is a server and a client that each have their own schema.
type twoBuilds struct {
	server *sightline.Server
	client *sightline.Client
	held   sightline.Entity
}

func connectBuilds(t *testing.T, onServer, onClient *sightline.Schema) (b *twoBuilds, err error) {
	b = &twoBuilds{}
	b.server, err = sightline.NewServer(sightline.NewWorld(), onServer, sightline.OnFault(func(error) {}))
	require.NoError(t, err)
	serverEnd, clientEnd := transport.Pipe()
	require.NoError(t, b.server.Connect(b.server.AddPlayer(), serverEnd))
	b.client, err = sightline.NewClient(sightline.NewWorld(), onClient, clientEnd)
	require.NoError(t, err)
	b.client.OnSpawned(func(e sightline.Entity) { b.held = e })
	return b, b.step()
}

func (b *twoBuilds) step() (err error) {
	for tick := 0; tick < 10 && err == nil; tick++ {
		err = errors.Join(b.server.Tick(), b.client.Update())
	}
	return err
}

func TestTypesOfOneNameKeepTheirValuesInAnyOrderAndAfterAMove(t *testing.T) {
	b, err := connectBuilds(t,
		schemaOf(component[life.Pool](), component[mana.Pool](), sightline.RegisterEvent[life.Pool], sightline.RegisterEvent[mana.Pool]),
		schemaOf(component[mana.Pool](), component[moved.Pool](), sightline.RegisterEvent[mana.Pool], sightline.RegisterEvent[moved.Pool]))
	require.NoError(t, err)
	var heard []mana.Pool
	sightline.OnEvent(b.client, func(pool mana.Pool) { heard = append(heard, pool) })
	e := b.server.Spawn(nil)
	sightline.Set(b.server, e, life.Pool{Points: 100})
	sightline.Set(b.server, e, mana.Pool{Points: 7})
	require.NoError(t, sightline.Emit(b.server, life.Pool{Points: 1}, sightline.ToEveryone()))
	require.NoError(t, sightline.Emit(b.server, mana.Pool{Points: 2}, sightline.ToEveryone()))
	require.NoError(t, b.step())
	require.Equal(t, &moved.Pool{Points: 100}, sightline.Get[moved.Pool](b.client, b.held))
	require.Equal(t, &mana.Pool{Points: 7}, sightline.Get[mana.Pool](b.client, b.held))
	require.Equal(t, []mana.Pool{{Points: 2}}, heard)
}

func TestEachSideMayDeclareATypeWhoseNameIsItsAlone(t *testing.T) {
	type Pool struct{ Points int32 }
	_, err := connectBuilds(t, schemaOf(component[life.Pool]()), schemaOf(component[Pool]()))
	require.NoError(t, err)
	_, err = connectBuilds(t, schemaOf(component[life.Pool](), component[moved.Pool]()), schemaOf(component[life.Pool](), component[Pool]()))
	require.ErrorContains(t, err, "the client has not registered component moved/life.Pool")
}

func TestTypesThatNothingTellsApartAreRefused(t *testing.T) {
	type Twin struct{ N int8 }
	first := sightline.RegisterCommand[Twin]
	{
		type Twin struct{ N int8 }
		_, err := sightline.NewServer(sightline.NewWorld(), schemaOf(first, sightline.RegisterCommand[Twin]))
		require.ErrorContains(t, err, "two types are called integration.Twin")
	}
}

func TestBuildsThatWouldReadOtherValuesAreRefused(t *testing.T) {
	type (
		Duel struct{ Winner, Loser sightline.Entity }
		Zoom struct {
			By float32 `sightline:"min=0.1,max=4,step=0.25"`
		}
		Chat struct {
			Text string `sightline:"maxlen=80"`
		}
	)
	onServer := []func(*sightline.Schema){component[Duel](), component[Zoom](), sightline.RegisterCommand[Zoom], sightline.RegisterCommand[Chat]}
	{
		type (
			Duel struct{ Loser, Winner sightline.Entity }
			Zoom struct {
				By float32 `sightline:"min=0.11,max=4,step=0.25"`
			}
			Chat struct {
				Text string `sightline:"maxlen=81"`
			}
		)
		for i, onClient := range []func(*sightline.Schema){component[Duel](), component[Zoom](), sightline.RegisterCommand[Zoom], sightline.RegisterCommand[Chat]} {
			_, err := connectBuilds(t, schemaOf(onServer[i]), schemaOf(onClient))
			require.ErrorContains(t, err, "has other fields, tags or options", i)
		}
	}
}
