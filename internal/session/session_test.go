package session

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

var entries = []schema.Entry{{Name: "component Position", Checksum: 1}, {Name: "event Hit", Checksum: 2}}

func messageOf(t testing.TB, hello *Hello) (joined []byte) {
	packets, err := hello.Packets()
	require.NoError(t, err)
	for _, packet := range packets {
		_, payload, err := wire.ParsePacket(packet, 0)
		require.NoError(t, err)
		joined = append(joined, payload...)
	}
	return joined
}

func TestAHelloIsReadWholeOrNotAtAll(t *testing.T) {
	hello := &Hello{Credential: []byte("secret"), Token: Token{1, 15: 2}, Tick: 1 << 40, InputsDone: 7, Schema: entries}
	whole := messageOf(t, hello)
	got, why := ParseHello(whole)
	require.Nil(t, why)
	require.Equal(t, hello, got)
	for length := range whole {
		_, why = ParseHello(whole[:length])
		require.NotNil(t, why, "cut to %d bytes", length)
	}
}

func TestSchemasDifferByName(t *testing.T) {
	for want, client := range map[string][]schema.Entry{
		"the client has not registered event Hit": entries[:1],
		"event Hit has other fields":              {entries[0], {Name: "event Hit"}},
		`the server has not registered "a\nb"`:    {entries[0], entries[1], {Name: "a\nb"}},
		"component Position in another order":     {entries[1], entries[0]},
		"twice":                                   {entries[0], entries[1], entries[1]},
	} {
		require.ErrorContains(t, CompareSchemas(entries, client), want)
	}
}

func FuzzHello(f *testing.F) {
	f.Add(messageOf(f, &Hello{}))
	f.Add(messageOf(f, &Hello{Credential: []byte("secret"), Token: Token{1}, Tick: 9, Schema: entries}))
	f.Fuzz(func(t *testing.T, data []byte) {
		hello, why := ParseHello(data[:min(len(data), wire.MaxParts*wire.PartSize)])
		if why != nil {
			return
		}
		again, why := ParseHello(messageOf(t, hello))
		require.Nil(t, why)
		require.Equal(t, hello, again)
		if CompareSchemas(entries, hello.Schema) == nil {
			require.Equal(t, entries, hello.Schema)
		}
	})
}

func FuzzWelcome(f *testing.F) {
	var w wire.Writer
	(&Welcome{Player: 3, TickRate: 60, Token: Token{9}, KeptWorld: true}).Write(&w)
	f.Add(w.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		var r wire.Reader
		r.Reset(data)
		welcome := ReadWelcome(&r)
		if !r.OK() {
			return
		}
		require.True(t, welcome.Player > 0 && welcome.TickRate > 0 && welcome.TickRate <= MaxTickRate)
		var w wire.Writer
		welcome.Write(&w)
		r.Reset(w.Bytes())
		require.Equal(t, welcome, ReadWelcome(&r))
		require.NoError(t, r.Finish())
	})
}
