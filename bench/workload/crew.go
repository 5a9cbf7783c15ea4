package workload

import (
	"errors"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/transport"
)

// Crew is the clients of any server's players. They ack frames without decoding them.
type Crew struct {
	server  *sightline.Server
	faults  Links
	links   []*transport.Link
	ackers  []acker
	trays   []*tray
	paper   paper
	replier replier
}

// NewCrew makes a crew that nobody has joined yet.
func NewCrew(server *sightline.Server, schema *sightline.Schema, faults Links) (*Crew, error) {
	hello, err := recordHello(schema)
	return &Crew{server: server, faults: faults, replier: replier{hello: hello}}, err
}

// Join connects players, who get their first frames at the next tick if their links are perfect.
func (c *Crew) Join(players ...sightline.PlayerID) error {
	for _, player := range players {
		link := transport.NewLink(uint64(player), transport.Faults{})
		link.SetFaults(c.faults(len(c.links)))
		c.links, c.ackers = append(c.links, link), append(c.ackers, acker{conn: link.ClientEnd(), assembler: stream.Assembler{HeadsOnly: true}})
		tray := &tray{paper: &c.paper, link: link.ServerEnd(), packets: make([][]byte, 0, 8)}
		if err := errors.Join(c.server.Connect(player, tray), c.replier.greet(&c.ackers[len(c.ackers)-1])); err != nil {
			return err
		}
		c.trays = append(c.trays, tray)
	}
	return nil
}

// Tick runs one tick of the server and then the clients, and returns the time that the server took.
func (c *Crew) Tick() (time.Duration, error) {
	c.Deliver()
	start := time.Now()
	err := c.server.Tick()
	took := time.Since(start)
	if err != nil {
		return took, err
	}
	return took, c.Answer()
}

// Deliver is the part of Tick before the server's: it brings the clients' replies.
func (c *Crew) Deliver() {
	c.paper.turn()
	for _, tray := range c.trays {
		tray.fill()
	}
}

// Answer is the part after: the clients take their frames, and reply.
func (c *Crew) Answer() (err error) {
	for i := 0; i < len(c.ackers) && err == nil; i++ {
		err = c.trays[i].empty()
		if err == nil {
			err = c.replier.answer(&c.ackers[i])
		}
		c.links[i].Advance()
	}
	return err
}

// BytesSent is all that the server has handed to the transport.
func (c *Crew) BytesSent() (bytes uint64) {
	for _, player := range c.server.Stats().Players {
		bytes += player.BytesSent
	}
	return bytes
}

// FullFrames counts the frames so far that put off some of their news.
func (c *Crew) FullFrames() (frames uint64) {
	for _, player := range c.server.Stats().Players {
		frames += player.FullFrames
	}
	return frames
}

// Connect gives each of the game's players a client.
func (g *Game) Connect(faults Links) (*Crew, error) {
	crew, err := NewCrew(g.Server, g.Schema, faults)
	if err != nil {
		return nil, err
	}
	return crew, crew.Join(g.PlayerIDs...)
}
