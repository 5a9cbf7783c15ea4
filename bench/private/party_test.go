package private

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// party is real clients, each with a pawn that all receive.
type party struct {
	*sightlinetest.Game
	clients []*sightline.Client
	links   []*transport.Link
	pawns   []sightline.Entity
}

func newParty(b *testing.B, schema *sightline.Schema, players int, faults transport.Faults) *party {
	p := &party{Game: sightlinetest.New(b, schema)}
	for range players {
		id, pawn := p.AddPlayer(), p.Spawn(nil)
		link := transport.NewLink(uint64(id), faults)
		require.NoError(b, p.Connect(id, link.ServerEnd()))
		client, err := sightline.NewClient(sightline.NewWorld(), schema, link.ClientEnd())
		require.NoError(b, err)
		sightline.Set(p, pawn, sightline.Position{})
		sightline.Set(p, pawn, sightline.Owner{Player: id})
		p.SetPawn(id, pawn)
		p.clients, p.links, p.pawns = append(p.clients, client), append(p.links, link), append(p.pawns, pawn)
	}
	return p
}

// measure reports the time of the server, the game's calls included, and that of the clients. Each figure is per unit
// of work, of which a tick has so many.
func (p *party) measure(b *testing.B, units int, unit string, simulate func() error) {
	var server, clients time.Duration
	tick := func() {
		start := time.Now()
		require.NoError(b, simulate())
		require.NoError(b, p.Tick())
		ticked := time.Now()
		for i, c := range p.clients {
			if err := c.Update(); err != nil {
				b.Fatal(err)
			}
			p.links[i].Advance()
		}
		server, clients = server+ticked.Sub(start), clients+time.Since(ticked)
	}
	received := func() (bytes uint64) {
		for _, c := range p.clients {
			bytes += c.Stats().BytesReceived
		}
		return bytes
	}
	for range 16 {
		tick()
	}
	before := received()
	for server, clients = 0, 0; b.Loop(); {
		tick()
	}
	require.Empty(b, p.TakeFaults())
	b.ReportMetric(float64(server)/float64(b.N), "ns/op")
	b.ReportMetric(float64(server)/float64(b.N*units), "ns/"+unit)
	b.ReportMetric(float64(clients)/float64(b.N*units), "client-ns/"+unit)
	b.ReportMetric(float64(received()-before)/float64(b.N*units), "B/"+unit)
}
