package workload

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

// Decoder is a real client of one of a game's players, with its link.
type Decoder struct {
	*sightline.Client
	Number int
	Link   *transport.Link
}

// NewDecoder connects the player with this number.
func (g *Game) NewDecoder(number int, links Links) (*Decoder, error) {
	link := transport.NewLink(uint64(g.seed)<<32|uint64(number), transport.Faults{})
	link.SetFaults(links(number))
	client, err := sightline.NewClient(sightline.NewWorld(), g.Schema, link.ClientEnd())
	if err != nil {
		return nil, err
	}
	return &Decoder{client, number, link}, g.Server.Connect(g.PlayerIDs[number], link.ServerEnd())
}

// Step follows each tick of the server: it updates the client, and moves the link's time on.
func (d *Decoder) Step() error {
	defer d.Link.Advance()
	return d.Update()
}
