package integration

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

type (
	// nth is another type for each T.
	nth[T any] struct{ N int32 }
	// Wide is a component of as many fields as its array has.
	Wide[A any] struct{ Cells A }
)

// sample is one type, with a value that must arrive.
type sample struct {
	register func(...sightline.ReplicateOption) func(*sightline.Schema)
	set      func(*twoBuilds, sightline.Entity)
	check    func(*testing.T, *twoBuilds)
}

func sampleOf[T any](value T) sample {
	return sample{
		component[T],
		func(b *twoBuilds, e sightline.Entity) { sightline.Set(b.server, e, value) },
		func(t *testing.T, b *twoBuilds) { require.Equal(t, &value, sightline.Get[T](b.client, b.held)) },
	}
}

func four[T any](n int32) []sample {
	return []sample{sampleOf(nth[*[0]T]{n}), sampleOf(nth[*[1]T]{n + 1}), sampleOf(nth[*[2]T]{n + 2}), sampleOf(nth[*[3]T]{n + 3})}
}

func sixteen[T any](n int32) []sample {
	return slices.Concat(four[*[0]T](n), four[*[1]T](n+4), four[*[2]T](n+8), four[*[3]T](n+12))
}

func sixtyFour[T any](n int32) []sample {
	return slices.Concat(sixteen[*[0]T](n), sixteen[*[1]T](n+16), sixteen[*[2]T](n+32), sixteen[*[3]T](n+48))
}

func schemaOfSamples(public, private []sample) *sightline.Schema {
	schema := sightline.NewSchema()
	for _, s := range public {
		s.register()(schema)
	}
	for _, s := range private {
		s.register(audience.Owner)(schema)
	}
	return schema
}

// requireAllArrive puts every sample on one entity.
func requireAllArrive(t *testing.T, public, private []sample) {
	schema := schemaOfSamples(public, private)
	b, err := connectBuilds(t, schema, schema)
	require.NoError(t, err)
	e := b.server.Spawn(nil)
	sightline.Set(b.server, e, sightline.Position{X: 1})
	sightline.Set(b.server, e, sightline.Owner{Player: b.client.Player()})
	for _, s := range slices.Concat(public, private) {
		s.set(b, e)
	}
	require.NoError(t, b.step())
	for _, s := range slices.Concat(public, private) {
		s.check(t, b)
	}
}

func requireRefused(t *testing.T, public, private []sample, want string) {
	_, err := sightline.NewServer(sightline.NewWorld(), schemaOfSamples(public, private))
	require.ErrorContains(t, err, want)
}

func TestTheLimitsOnTypes(t *testing.T) {
	public, private := slices.Concat(sixtyFour[*int](1), sixtyFour[*uint](100)), sixtyFour[*bool](200)
	requireAllArrive(t, public[:126], private) // with Position and Owner
	requireRefused(t, public[:127], nil, "129 plain components for Everyone, past the limit of 128")
	requireRefused(t, nil, public[:65], "65 private, stored and custom-written types, past the limit of 64")
}

func TestTheLimitsOnFields(t *testing.T) {
	var cells [1024]int64
	for i := range cells {
		cells[i] = math.MinInt64 + int64(i)
	}
	wide := []sample{
		sampleOf(Wide[[1024]int64]{cells}), sampleOf(Wide[[1023]int64]{[1023]int64(cells[:])}), sampleOf(Wide[[1022]int64]{[1022]int64(cells[:])}),
		sampleOf(Wide[[1021]int64]{[1021]int64(cells[:])}), sampleOf(Wide[[1020]int64]{[1020]int64(cells[:])}),
		sampleOf(Wide[[886]int64]{[886]int64(cells[:])}), // and the 4 of Position and Owner make 6,000
	}
	requireAllArrive(t, wide, nil)
	requireAllArrive(t, nil, wide)
	requireRefused(t, wide, []sample{sampleOf(Wide[bool]{})}, "6001 fields in its plain components, past the limit of 6000")
	requireRefused(t, []sample{sampleOf(Wide[[1025]sightline.Entity]{})}, nil, "past the limit of 1024 fields")
}
