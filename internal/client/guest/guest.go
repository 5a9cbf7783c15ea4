// Package guest is the client's end of a connection: it says hello, applies frames, and sends the replies.
package guest

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/draw"
	"github.com/sightline/sightline/internal/client/inbox"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/client/predict"
	"github.com/sightline/sightline/internal/client/sender"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/spawnpred"
	"github.com/sightline/sightline/transport"
)

// Guest is one client, over any number of connections in turn.
type Guest struct {
	Scene     *scenes.Scene
	Schema    *schema.Schema
	Mirror    *mirror.Mirror
	Pending   *spawnpred.Pending
	Predictor *predict.Predictor
	Drawer    *draw.Drawer
	Inbox     *inbox.Inbox
	Commands  sender.Commands

	Credential []byte
	// Welcome is the last that came, or holds only the token with which the game asked to resume.
	Welcome     session.Welcome
	OnConnected []func()
	// Tap wraps each connection that the game makes. It is nil outside package sightlinetest.
	Tap      func(transport.Conn) transport.Conn
	FadeTime time.Duration
	// Frames counts those applied so far.
	Frames uint64

	line
	replying
	updating
	presenter presenter
	// moved is set from a move to another room to the next welcome.
	moved     bool
	lastMove  uint64 // its number
	reader    wire.Reader
	recording Recording // nil unless that is the connection
}

// New makes a client that has no connection yet.
func New(scene *scenes.Scene, s *schema.Schema, inputMargin int) *Guest {
	g := &Guest{Scene: scene, Schema: s, Mirror: mirror.New(scene, s), Pending: spawnpred.NewPending(scene, s)}
	g.Predictor = predict.NewPredictor(scene, s, g.Mirror, inputMargin)
	g.Drawer, g.Inbox, g.Mirror.Claimer = g.Predictor.Drawer, inbox.New(g.Mirror), g.Pending
	g.Pending.Spawned, g.Pending.Simulator = &g.Mirror.Spawned, g.Predictor
	g.presenter = presenter{scene: scene, mirror: g.Mirror, drawer: g.Drawer, inbox: g.Inbox}
	return g
}

// Connect takes a connection that the game has made, even after the session has ended.
func (g *Guest) Connect(conn transport.Conn) error {
	if g.Tap != nil {
		conn = g.Tap(conn)
	}
	if err := g.attach(conn); err != nil {
		return err
	}
	g.Ended = nil
	if g.redialer != nil {
		g.redialer.restart()
	}
	return nil
}

// attach starts the handshake on conn, in place of any earlier connection.
func (g *Guest) attach(conn transport.Conn) error {
	if recording, is := conn.(Recording); is {
		g.conn = conn
		return g.attachRecording(recording)
	} else if g.Replaying() {
		return errors.New("a client that plays a replay takes no connection")
	}
	hello, err := g.newHello(0).Packets()
	if err != nil {
		return err
	}
	g.detach(transport.Closed{Code: transport.TimedOut, Reason: "the client moved to another connection"})
	g.conn = conn
	g.beginLeg(0, hello)
	return nil
}

func (g *Guest) newHello(leg uint64) *session.Hello {
	return &session.Hello{
		Credential: g.Credential, Token: g.Welcome.Token, Tick: g.Mirror.Tick(), InputsDone: g.Predictor.Sequence(), Moves: g.lastMove,
		Schema: g.Schema.Handshake(), Leg: leg, Adapted: digestOf(g.Mirror.Parser.Adapter), Stream: g.Welcome.Stream, CommandsAcked: g.Commands.Acked(),
	}
}

// nextLeg says hello again on the same connection, unless a callback has ended that.
func (g *Guest) nextLeg(leg uint64) error {
	hello, err := g.newHello(leg).Packets()
	if err == nil && g.conn != nil {
		g.beginLeg(leg, hello)
	}
	return err
}

// maxPacketsPerUpdate keeps an update finite whatever the server sends.
const maxPacketsPerUpdate = 4096

// exchange applies the frames that have come, predicts, and replies. If the connection has ended, lost says why.
// A fault in the game's own systems is err.
func (g *Guest) exchange() (lost, err error) {
	g.Predictor.BeginUpdate()
	g.link.updates++
	received := g.BytesReceived
	if g.Replaying() && g.conn != nil {
		lost, err = g.playRecording()
	}
	for i := 0; i < maxPacketsPerUpdate && g.conn != nil && !g.Replaying() && err == nil; i++ {
		var packet []byte
		packet, lost = g.conn.Receive()
		if packet == nil {
			break
		}
		err = g.readPacket(packet)
		if err != nil && !errors.Is(err, ecs.ErrQueryOpen) {
			lost, err = &transport.Closed{Code: transport.BadPacket, Reason: "a frame: " + err.Error()}, nil
			break
		}
	}
	if err == nil {
		lost = cmp.Or(g.takeFarewell(), lost)
	}
	if lost != nil {
		g.detach(transport.ReasonFor(lost))
	}
	if err != nil {
		return lost, err
	}
	g.link.update(&g.assembler)
	g.Pending.Update()
	err = g.Predictor.Advance()
	g.reply(g.BytesReceived != received)
	return lost, err
}

func (g *Guest) readPacket(packet []byte) error {
	g.BytesReceived += uint64(len(packet))
	if stream.IsFramePacket(packet) {
		return g.readFramePacket(packet)
	}
	header, payload, err := wire.ParsePacket(packet, 0)
	if err != nil {
		return err
	}
	if header.Kind != wire.Farewell {
		return fmt.Errorf("a packet of kind %d came from the server", header.Kind)
	}
	if header.Tick != g.leg { // it is from the room before
		return nil
	}
	return g.farewell.Add(payload, message.MaxLastEvents)
}

func (g *Guest) readFramePacket(packet []byte) error {
	if err := g.assembler.Add(packet); err != nil {
		return err
	}
	for g.conn != nil { // a callback may end the connection
		tick, frame, err := g.assembler.Next()
		g.allowance.earn(g.assembler.ServerTick())
		if tick == 0 {
			return err
		}
		g.Frames++
		if err := g.applyFrame(tick, frame); err != nil {
			return err
		}
	}
	return nil
}
