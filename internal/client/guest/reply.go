package guest

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/wire"
)

const (
	// repeatEvery is how many updates pass before a hello or a command is sent again unprompted.
	repeatEvery = 3
	// maxReplies is the most packets in one update.
	maxReplies = 8
	// commandHeader is the most bytes that a stretch of commands takes beside its own.
	commandHeader = 16
)

// replying is what a guest keeps from one reply to the next.
type replying struct {
	unacked int // commands, as of the last reply
	drawing frame.Drawing
	writer  wire.Writer
	packet  []byte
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

// SetTeleportSpeed takes 0 for the default. The server is told of any other.
func (g *Guest) SetTeleportSpeed(speed float32) {
	g.drawing.TeleportSpeed, g.Drawer.TeleportSpeed = speed, cmp.Or(float64(speed), blend.DefaultTeleportSpeed)
}

// noteFrame keeps each gap for long enough that some reply will bring it to the server.
func (g *Guest) noteFrame(last, tick uint64) {
	const toldFor = 24 // ticks
	gaps := slices.DeleteFunc(g.drawing.Gaps, func(gap frame.Gap) bool { return tick-gap.Before > toldFor })
	if last+1 != tick {
		gaps = append(slices.Delete(gaps, 0, max(0, len(gaps)+1-frame.MaxGaps)), frame.Gap{After: last, Before: tick})
	}
	g.drawing.Gaps = gaps
}
