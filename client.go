package sightline

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/client/guest"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// Client keeps a world that holds what one player may know.
type Client struct {
	*Sim
	guestHolder

	guest *guest.Guest
}

// guestHolder is how the bindings and package sightlinetest reach into a client.
type guestHolder = guest.Holder

// NewClient starts the handshake on conn. It takes a world that no other server or client uses, and in which the game
// may keep entities and components of its own.
func NewClient(world *World, schema *Schema, conn transport.Conn, options ...ClientOption) (*Client, error) {
	config, err := newClientConfig(options)
	if err != nil {
		return nil, err
	}
	if config.dialOption != "" {
		return nil, fmt.Errorf("sightline: %s applies only to a client made by Dial: use that, or leave the option out", config.dialOption)
	}
	c, err := newClient(world, schema, config)
	if err == nil {
		err = c.Reconnect(conn)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Dial is NewClient for a client that connects in the background, and resumes by itself when the connection breaks.
// If the first attempt fails, Update says why.
func Dial(world *World, schema *Schema, dial transport.Dialer, options ...ClientOption) (*Client, error) {
	config, err := newClientConfig(options)
	if err != nil {
		return nil, err
	}
	if dial == nil || config.timeout == 0 {
		return nil, errors.New("sightline: Dial needs a dialer, and a Timeout above 0")
	}
	c, err := newClient(world, schema, config)
	if err != nil {
		return nil, err
	}
	c.guest.Dial(dial, config.timeout, config.grace)
	return c, nil
}

func newClient(world *World, schema *Schema, config *clientConfig) (*Client, error) {
	sim, err := newSim(world, schema, config.report)
	if err != nil {
		return nil, err
	}
	g := guest.New(sim.scene, sim.schema, config.inputMargin)
	g.Credential, g.Welcome.Token, g.Check = config.credential, config.token, sim.takeErrors
	g.Pending.Expiry, g.FadeTime = uint64(config.expiry), config.fadeTime
	g.SetTeleportSpeed(float32(config.teleportSpeed))
	sim.client, sim.inputs = &Client{Sim: sim, guestHolder: g, guest: g}, g.Predictor.Inputs
	sim.side, sim.simulatedTag = clientSide{c: sim.client}, arche.All(sim.scene.IDs.Predicted)
	return sim.client, nil
}

// Reconnect resumes the session over another connection, of any transport.
func (c *Client) Reconnect(conn transport.Conn) error {
	if conn == nil {
		return errors.New("sightline: the connection is nil")
	}
	if err := c.guest.Connect(conn); err != nil {
		return fmt.Errorf("sightline: %w", err)
	}
	return nil
}

// AddSystem appends a system that predicts the server's. It runs for each tick that the client is ahead, and again
// after a rollback.
func (c *Client) AddSystem(system func(*Sim)) {
	c.systems = append(c.systems, system)
	if len(c.systems) == 1 && !c.guest.Replaying() {
		c.guest.Predictor.Start(c.simulate)
	}
}

// simulate runs the systems once. What a panic leaves half done is a wrong prediction, which a rollback mends.
func (c *Client) simulate() (err error) {
	c.scene.Faults.Guard(func() { err = c.runSystems() })
	return err
}

// Update applies the frames that have come, calls the callbacks, predicts one tick, and replies. Call it once per tick
// of the server, or use [Client.Advance].
//
// Once the connection has ended for good it returns why, as a *[transport.Closed] if either side gave a reason. The
// world then stays as it was.
func (c *Client) Update() error { return c.guest.Update() }

// Advance is for a loop that runs at the display's rate. It calls Update once for each tick that has passed, and moves
// [Client.DrawnTick] on by the rest.
func (c *Client) Advance(elapsed time.Duration) error { return c.guest.Advance(elapsed, c.TickRate()) }

// Close ends the session, after it has delivered the commands that wait. It gives those up after 3 seconds, or after 1
// in which the server acked none. It then waits until the server has been told, which takes a round trip, or 2 seconds
// if the link is dead. In a browser it returns at once, and all that goes on in the background.
func (c *Client) Close() { c.guest.Leave() }

// SetCredential replaces the [Credential] from the next connection on. The server's hook is asked about it if the session
// has ended by then, so renew one that expires.
func (c *Client) SetCredential(credential []byte) error {
	if len(credential) > session.MaxCredential {
		return fmt.Errorf("sightline: the credential has %d bytes, past the limit of %d", len(credential), session.MaxCredential)
	}
	c.guest.Credential = bytes.Clone(credential)
	return nil
}

// Room is the name of the room that the newest frame came from, or "" if the server is none.
func (c *Client) Room() string { return c.guest.Welcome.Room }

// Player is 0 until the first frame. It changes with the room, and with a new login after the session has ended.
func (c *Client) Player() PlayerID { return c.guest.Welcome.Player }

// Connected reports whether a frame has come over a connection that has not ended.
func (c *Client) Connected() bool { return c.guest.Connected() }

// Token lets another client take over this session, through [Resume]. It changes with each connection. Keep it secret.
func (c *Client) Token() Token { return c.guest.Welcome.Token }

// NetID is an entity's number in this client's frames. It is 0 for one that is pending, or is not the server's.
// Each player has other numbers, and they are used again.
func (c *Client) NetID(e Entity) uint32 { return c.guest.Mirror.Entities.LastID(e) }
