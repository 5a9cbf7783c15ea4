package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// piece has 2 points of health.
func (g *game) piece(t *testing.T, of sightline.Entity) sightline.Entity {
	piece, err := g.SpawnPiece(of, func(e sightline.Entity) { sightline.Set(g, e, health{2}) })
	require.NoError(t, err)
	return piece
}

func requireMisplaced(t *testing.T, g *game, name string) {
	faults := g.TakeFaults()
	require.Len(t, faults, 1)
	require.ErrorIs(t, faults[0], visibility.ErrMisplaced)
	require.ErrorContains(t, faults[0], name)
}

func TestAPieceThatWasMeantToBeHiddenIsNeverSent(t *testing.T) {
	for name, hide := range map[string]func(g *game, piece sightline.Entity){
		"Scope":  func(g *game, piece sightline.Entity) { sightline.Set(g, piece, sightline.ScopeListed) },
		"Parent": func(g *game, piece sightline.Entity) { sightline.Set(g, piece, ecs.Parent{Entity: find(g, 9)}) },
	} {
		t.Run(name, func(t *testing.T) {
			sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
				g := newGame(t)
				tank := g.unit(1)
				g.HideFrom(g.client.ID, g.unit(9))
				if secret {
					hide(g, g.piece(t, tank))
					defer requireMisplaced(t, g, name+" on a piece")
				}
				g.Step(3)
				return g.client
			})
		})
	}
}

func TestAPieceIsWithheldForAsLongAsItHasAScope(t *testing.T) {
	g := newGame(t)
	turret := g.piece(t, g.unit(1))
	g.Step(2)
	sightline.Set(g, turret, sightline.ScopeTeam)
	g.Step(2)
	requireMisplaced(t, g, "Scope")
	assert.Equal(t, []health{{1}}, held[health](g.client))
	assert.Contains(t, g.Explain(g.client.ID, turret).String(), "hidden: a piece with a Scope")
	sightline.Remove[sightline.Scope](g, turret)
	g.Step(2)
	assert.Len(t, held[health](g.client), 2)
}

func TestWhatCannotApplyIsReportedOnce(t *testing.T) {
	for name, misplace := range map[string]func(*game){
		"Remembered":        func(g *game) { sightline.Set(g, g.piece(t, g.unit(1)), sightline.Remembered{}) },
		"Size":              func(g *game) { sightline.Set(g, g.piece(t, g.unit(1)), sightline.Size{Radius: 1}) },
		"Sight":             func(g *game) { sightline.Set(g, g.World.NewEntity(), sightline.Sight{Radius: 1}) },
		"Pawn":              func(g *game) { g.SetPawn(g.client.ID, g.World.NewEntity()) },
		"AcquireVisibility": func(g *game) { g.AcquireVisibility(g.client.ID, g.World.NewEntity()) },
	} {
		g := newGame(t)
		misplace(g)
		g.Step(3)
		requireMisplaced(t, g, name)
	}
}

func TestAHideOutlastsBecomingAPiece(t *testing.T) {
	g := newGame(t)
	tank, turret := g.unit(1), g.unit(2)
	g.HideFrom(g.client.ID, turret)
	sightline.Set(g, turret, ecs.Piece{Root: tank})
	g.Step(2)
	assert.Empty(t, held[health](g.client))
	g.ShowTo(g.client.ID, turret)
	g.Step(2)
	assert.Len(t, held[health](g.client), 2)
}

func TestARegistrationThatCannotApplyIsRefused(t *testing.T) {
	for name, register := range map[string]func(*sightline.Schema){
		"Parent":   func(s *sightline.Schema) { sightline.Replicate[ecs.Parent](s, audience.Owner) },
		"SpawnKey": func(s *sightline.Schema) { sightline.Replicate[ecs.SpawnKey](s) },
		"Sight":    func(s *sightline.Schema) { sightline.ReplicateStored[sightline.Sight](s) },
	} {
		schema := newSchema()
		register(schema)
		_, err := sightline.NewServer(sightline.NewWorld(), schema)
		assert.ErrorContains(t, err, name)
	}

	schema := newSchema()
	sightline.ReplicateStored[brain](schema)
	g := sightlinetest.New(t, schema)
	sightline.Set(g, g.Spawn(nil), brain{})
	assert.ErrorContains(t, g.Tick(), "brain was given to ReplicateStored")
}

func TestNewClientRefusesTheOptionsOfDial(t *testing.T) {
	for name, option := range map[string]sightline.ClientOption{"Timeout": sightline.Timeout(time.Second), "Grace": sightline.Grace(time.Second)} {
		_, conn := transport.Pipe()
		_, err := sightline.NewClient(sightline.NewWorld(), newSchema(), conn, option)
		assert.ErrorContains(t, err, name+" applies only to a client made by Dial")
	}
}

func TestANewEntityWhoseLinkIsRefusedIsNotSent(t *testing.T) {
	g := newGame(t)
	unadopted := g.World.NewEntity()
	sightline.Set(g, g.unit(1), ecs.Parent{Entity: unadopted})
	sightline.Set(g, g.unit(2), ecs.Piece{Root: unadopted})
	g.Step(2)
	assert.Empty(t, held[health](g.client))
	faults := g.TakeFaults()
	require.Len(t, faults, 2)
	assert.ErrorIs(t, faults[0], ecs.ErrNotReplicated)
}
