package description_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/bindings/flat"
	"github.com/sightline/sightline/systems/audience"
)

func describe(t *testing.T, register func(*sightline.Schema)) *description.Game {
	schema := sightline.NewSchema()
	register(schema)
	library := flat.NewLibrary(schema, nil, nil)
	require.NoError(t, library.Err())
	return library.Game
}

type (
	pair[T any] struct{ A, B T }
	// Position has the name of one of Sightline's.
	Position struct {
		Cell   uint8
		Secret uint8 `sightline:"-"`
	}
	brain struct{ Plan uint8 }
)

func TestNamesAreDistinctAndTellNoSecret(t *testing.T) {
	game := describe(t, func(s *sightline.Schema) {
		sightline.Replicate[pair[Position]](s)
		sightline.Replicate[brain](s, audience.Server)
		sightline.RegisterEvent[string](s)
		for _, name := range []string{"big rocket", "big.rocket", "2"} {
			s.Prefab(name)
		}
	})
	var names []string
	for _, shape := range game.Shapes {
		names = append(names, shape.Name)
		for _, field := range shape.Fields {
			names = append(names, field.Name)
		}
	}
	assert.Subset(t, names, []string{"PairPosition", "EcsPosition", "Description_testPosition", "String", "Cell"})
	for _, secret := range []string{"Brain", "Plan", "Secret"} {
		assert.NotContains(t, names, secret)
	}
	assert.Equal(t, []string{"BigRocket", "BigRocket_", "Prefab2"}, game.PrefabNames())
}

func TestStaleBindingsAreNamedTypesFirst(t *testing.T) {
	old := describe(t, func(s *sightline.Schema) {
		type Hit struct{ Damage uint8 }
		sightline.RegisterEvent[Hit](s)
		s.Prefab("rocket")
	})
	game := describe(t, func(s *sightline.Schema) {
		type Hit struct{ Damage uint16 }
		sightline.RegisterEvent[Hit](s)
		s.Prefab("mine")
	})
	require.NoError(t, game.Check(game.Manifest()))
	assert.ErrorContains(t, game.Check(old.Manifest()), ": type Hit has changed; prefab Mine is new; prefab Rocket is gone")
}

func TestAValueWithNoFormIsRefused(t *testing.T) {
	type Twice struct{ Count **int8 }
	assert.ErrorContains(t, describe(t, sightline.RegisterEvent[Twice]).CheckForms(), "Twice holds a pointer to a pointer")
}
