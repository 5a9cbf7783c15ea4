package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	pin    int
	wallet struct{ Gold int }
)

func TestAFieldOrOptionThatCannotApplyIsRefusedByName(t *testing.T) {
	type (
		Plain  struct{ N int }
		Card   struct{ pin } //nolint:unused // it is only registered
		Purse  struct{ wallet }
		Lent   struct{ *wallet }
		Hidden struct {
			Inner []struct {
				Code int `sightline:"-"`
			}
		}
		Body struct {
			X, Y float32 `sightline:"step=0.5"`
		}
	)
	for want, schema := range map[string]*sightline.Schema{
		"Card.pin is unexported":                  schemaOf(component[Card]()),
		"Purse.wallet is unexported":              schemaOf(sightline.RegisterEvent[Purse]),
		"Lent.wallet is unexported":               schemaOf(stored[Lent]()),
		"Hidden.Inner[].Code has a tag":           schemaOf(stored[Hidden](functions[Hidden]())),
		"Body.X has a tag":                        schemaOf(component[Body](functions[Body]())),
		"Plain was given Functions twice":         schemaOf(component[Plain](functions[Plain](), functions[Plain]())),
		"Plain was given a nil option":            schemaOf(component[Plain](nil)),
		"Owner cannot be Manual or for the":       schemaOf(component[sightline.Owner](audience.Server)),
		"Owner is the library's own":              schemaOf(component[sightline.Owner](functions[sightline.Owner]())),
		"Prefab is the library's own":             schemaOf(stored[sightline.Prefab]()),
		"NewSchema was given a nil option":        sightline.NewSchema(nil),
		"the Precision option applies to nothing": sightline.NewSchema(sightline.Transform[Body]("X", "Y", ""), sightline.Precision(0.01)),
	} {
		_, err := sightline.NewServer(sightline.NewWorld(), schema)
		require.ErrorContains(t, err, want)
	}
}

func TestAnEmbeddedUnexportedFieldGoesAsItsTagSays(t *testing.T) {
	type Card struct {
		pin    `sightline:"-"`
		wallet `sightline:"send,min=0,max=99"`
	}
	schema := schemaOf(component[Card]())
	b, err := connectBuilds(t, schema, schema)
	require.NoError(t, err)
	sightline.Set(b.server, b.server.Spawn(nil), Card{1234, wallet{7}})
	require.NoError(t, b.step())
	require.Equal(t, &Card{0, wallet{7}}, sightline.Get[Card](b.client, b.held))
}

func TestAValuePastItsMaxlenIsRefusedWhereItIsMade(t *testing.T) {
	type Chat struct {
		Text string `sightline:"maxlen=8"`
	}
	g := sightlinetest.New(t, schemaOf(stored[Chat](), sightline.RegisterEvent[Chat], sightline.RegisterCommand[Chat]))
	c, e := g.Join(transport.Faults{}), g.Spawn(nil)
	for _, use := range []func(Chat) error{
		func(chat Chat) error { return sightline.StoreOf[Chat](g).Set(e, chat) },
		func(chat Chat) error { return sightline.Emit(g.Server, chat, sightline.ToEveryone()) },
		func(chat Chat) error { return sightline.Send(c.Client, chat) },
	} {
		require.NoError(t, use(Chat{strings.Repeat("é", 4)}))
		require.ErrorContains(t, use(Chat{strings.Repeat("a", 9)}), "Chat.Text has a length of 9, past its maxlen of 8")
	}
}

func TestRangesWiderThan32BitsArrive(t *testing.T) {
	type Ledger struct {
		Gold  int64   `sightline:"min=-5000000000,max=1e12"`
		Debt  uint64  `sightline:"min=0,max=4294967296"`
		Share float64 `sightline:"min=0.3,max=1e9,step=0.001"`
		Count int
		Size  uint
	}
	schema := schemaOf(component[Ledger](), sightline.RegisterEvent[Ledger])
	b, err := connectBuilds(t, schema, schema)
	require.NoError(t, err)
	e, heard := b.server.Spawn(nil), Ledger{}
	sightline.OnEvent(b.client, func(ledger Ledger) { heard = ledger })
	for _, want := range []Ledger{{1e12, 1 << 32, 1e9, -1 << 31, 1<<32 - 1}, {-5e9, 0, 0.3, 1<<31 - 1, 0}, {1 << 33, 1 << 31, 123456789.125, -1, 1}} {
		sightline.Set(b.server, e, want)
		require.NoError(t, sightline.Emit(b.server, want, sightline.ToEveryone()))
		require.NoError(t, b.step())
		require.Equal(t, want, *sightline.Get[Ledger](b.client, b.held))
		require.Equal(t, want, heard)
	}
}
