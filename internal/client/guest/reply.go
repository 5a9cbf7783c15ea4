package guest

import (
	"github.com/sightline/sightline/internal/wire"
)

const (
	// repeatEvery is how many updates pass before a hello or a command is sent again unprompted.
	repeatEvery = 3
	// probeEvery is how many silent updates pass between two probes.
	probeEvery = 15
	// maxReplies is the most packets in one update.
	maxReplies = 8
	// commandHeader is the most bytes that a stretch of commands takes beside its own.
	commandHeader = 16
)

type replying struct {
	quiet     int // updates since anything was sent
	unacked   int // commands, as of the last reply
	silent    int // updates since a packet came
	helloPart int // counts those sent
	allowance allowance
	writer    wire.Writer
	packet    []byte
}

// transmit ignores an error, which the next Receive reports after the packets that came before it.
func (g *Guest) transmit(packet []byte) {
	g.quiet = 0
	g.BytesSent += uint64(len(packet))
	_ = g.conn.Send(packet)
}

func (g *Guest) sayHello() {
	for range g.hello {
		if g.allowance.take() {
			g.transmit(g.hello[g.helloPart%len(g.hello)])
			g.helloPart++
		}
	}
	g.quiet = 0
}

func (g *Guest) reply(heard bool) {
	if g.Replaying() {
		return
	}
	g.quiet++
	g.probe(heard)
	switch unacked := g.Commands.Unacked(); {
	case g.conn == nil:
	case !g.welcomed && heard:
		g.ackAlone()
	case !g.welcomed:
		if g.quiet >= repeatEvery*len(g.hello) {
			g.sayHello()
		}
	case heard || g.Predictor.Active() || unacked > g.unacked || unacked > 0 && g.quiet >= repeatEvery:
		g.flush()
	}
}

// probe repeats a packet of the hello, which a server that knows the client ignores. One that has restarted resets the
// connection, but over QUIC only for a packet that is larger than an ack.
func (g *Guest) probe(heard bool) {
	g.silent++
	if heard {
		g.silent = 0
	} else if g.Connected() && g.silent%probeEvery == 0 && g.allowance.take() {
		g.transmit(g.hello[0])
	}
}

// ackAlone is the reply of a client that has packets of this connection but no whole frame, and so no session yet.
func (g *Guest) ackAlone() {
	if g.allowance.take() {
		g.startReply()
		g.assembler.Ack().Write(&g.writer)
		g.sendReply()
	}
}

func (g *Guest) startReply() {
	g.writer.Rewind(0)
	if g.Drawer.Drawing() {
		g.drawing.Write(&g.writer, g.assembler.Newest())
	}
}

func (g *Guest) sendReply() {
	header := wire.Header{Kind: wire.Reply, Tick: g.assembler.Newest(), Long: g.assembler.WantsLongTicks(), Draws: g.Drawer.Drawing(), Parts: 1}
	g.packet = header.AppendPacket(g.packet[:0], g.writer.Bytes())
	g.transmit(g.packet)
}

// flush sends the ack, with the inputs and commands that wait. Each packet stands alone.
func (g *Guest) flush() {
	if !g.Connected() {
		return
	}
	g.unacked = g.Commands.Unacked()
	w, ack := &g.writer, g.assembler.Ack()
	for sent, inputs, commands, more := 0, 0, 0, true; more && sent < maxReplies && g.allowance.take(); sent++ {
		var moreInputs, moreCommands bool
		g.startReply()
		ack.Write(w)
		g.Inbox.WriteAck(w)
		limit := 8 * (wire.PartSize - commandHeader)
		if sent >= maxReplies/2 && g.unacked > 0 {
			limit = 0 // old copies of inputs must not starve the commands
		}
		inputs, moreInputs = g.Predictor.WriteInputs(w, ack.Tick, inputs, limit)
		commands, moreCommands = g.Commands.Write(w, commands, wire.PartSize-commandHeader-len(w.Bytes()))
		g.sendReply()
		more = moreCommands || moreInputs && limit > 0
	}
}
