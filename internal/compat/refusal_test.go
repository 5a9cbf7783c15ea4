package compat_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/compat/testdata/after"
	"github.com/sightline/sightline/internal/compat/testdata/before"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	Thing struct{ A, B int }
	Key   struct{ A int }
	Index struct{ By map[Key]int }
)

func TestAnyOtherDifferenceIsRefusedByName(t *testing.T) {
	type build = func(*sightline.Schema)
	component, stored := func(s *sightline.Schema) { sightline.Replicate[Thing](s) }, func(s *sightline.Schema) { sightline.ReplicateStored[Thing](s) }
	for want, builds := range map[string]struct{ client, server build }{
		"the server has not registered component Thing": {component, func(*sightline.Schema) {}},
		"component Thing has another audience":          {component, func(s *sightline.Schema) { sightline.Replicate[Thing](s, audience.Owner) }},
		"component Thing: the server has no field Thing.B": {component, func(s *sightline.Schema) {
			type Thing struct{ A, C int }
			sightline.Replicate[Thing](s)
		}},
		"component Thing: field Thing.B has another type or other tags": {component, func(s *sightline.Schema) {
			type Thing struct {
				A int
				B int `sightline:"min=0,max=9"`
			}
			sightline.Replicate[Thing](s)
		}},
		"component Thing: field Thing.A has another type": {stored, func(s *sightline.Schema) {
			type Thing struct {
				A string
				B int
			}
			sightline.ReplicateStored[Thing](s)
		}},
		"field Index.By[key].B, which is in a map's key": {func(s *sightline.Schema) { sightline.ReplicateStored[Index](s) }, func(s *sightline.Schema) {
			type Key struct{ A, B int }
			type Index struct{ By map[Key]int }
			sightline.ReplicateStored[Index](s)
		}},
		"event Thing has another audience or other options": {sightline.RegisterEvent[Thing], sightline.RegisterUnreliableEvent[Thing]},
		"command Thing: the client lacks field Thing.C, for which the server declares no default": {sightline.RegisterCommand[Thing], func(s *sightline.Schema) {
			type Thing struct{ A, B, C int }
			sightline.RegisterCommand[Thing](s)
		}},
		"input Thing: the server has no field Thing.B": {sightline.RegisterInput[Thing], func(s *sightline.Schema) {
			type Thing struct{ A int }
			sightline.RegisterInput[Thing](s)
		}},
		"prefab b in another order":    {func(s *sightline.Schema) { s.Prefab("b") }, func(s *sightline.Schema) { s.Prefab("a"); s.Prefab("b") }},
		"field Position.X has another": {func(*sightline.Schema) {}, sightline.Precision(0.5)},
		"other axes in Position":       {func(*sightline.Schema) {}, sightline.Transform[sightline.Position]("X", "Z", "Y")},
	} {
		client, server := sightline.NewSchema(), sightline.NewSchema()
		builds.client(client)
		builds.server(server)
		r := newRig(t, server, client, transport.NewLink(0, transport.Faults{}), sightline.AdmitOlderClients())
		r.server.OnJoin(func(sightline.PlayerID, string) { t.Errorf("%s: the client joined", want) })
		why := transport.ReasonFor(r.step(5))
		assert.Equal(t, transport.SchemaMismatch, why.Code, want)
		assert.Contains(t, why.Reason, want)
		require.NoError(t, r.server.Tick())
		assert.Len(t, r.faults, 1, "the server logs it too")
	}
}

func TestOlderClientsAreRefusedUnlessTheGameChoosesOtherwise(t *testing.T) {
	r := newRig(t, after.Schema(), before.Schema(), transport.NewLink(0, transport.Faults{}))
	assert.Equal(t, transport.SchemaMismatch, transport.ReasonFor(r.step(5)).Code)
}

func TestAStrangerIsNotToldTheSchema(t *testing.T) {
	server, err := sightline.NewServer(sightline.NewWorld(), after.Schema(), sightline.AdmitOlderClients(), sightline.OnFault(func(error) {}))
	require.NoError(t, err)
	serverEnd, clientEnd := transport.Pipe()
	server.Accept(serverEnd)
	client, err := sightline.NewClient(sightline.NewWorld(), before.Schema(), clientEnd, sightline.Resume(sightline.Token{1}))
	require.NoError(t, err)
	require.NoError(t, server.Tick())
	assert.Equal(t, transport.Refused, transport.ReasonFor(client.Update()).Code)
	assert.Zero(t, client.Stats().BytesReceived)
}

func TestADefaultThatCannotApplyIsRefusedByName(t *testing.T) {
	type (
		Word struct {
			N int8 `sightline:"default=300"`
		}
		Range struct {
			N int `sightline:"min=1,max=5,default"`
		}
		List struct {
			N []int `sightline:"default=1"`
		}
	)
	for field, register := range map[string]func(*sightline.Schema){
		"Word.N": sightline.RegisterCommand[Word], "Range.N": sightline.RegisterInput[Range], "List.N": sightline.RegisterCommand[List],
	} {
		schema := sightline.NewSchema()
		register(schema)
		_, err := sightline.NewServer(sightline.NewWorld(), schema)
		assert.ErrorContains(t, err, "the default of field "+field)
	}
}
