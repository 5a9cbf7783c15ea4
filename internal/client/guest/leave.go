package guest

import (
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// Leave ends the session. It returns once the server has the commands that wait and has been told, so that the process
// may exit.
func (g *Guest) Leave() {
	why := transport.Closed{Code: transport.Left, Reason: session.ClientClosed}
	if g.redialer != nil {
		g.redialer.stop()
	}
	conn, waiting := g.conn, g.Commands.Unacked()
	switch {
	case conn == nil && waiting > 0 && g.Ended == nil:
		g.Predictor.Report(fmt.Errorf("the client was closed with no connection, so the server may not have its last %d commands", waiting))
	case conn == nil, g.Replaying():
	case waiting == 0:
		g.flush()
		g.detach(why)
		<-transport.Linger(conn)
	case runtime.GOOS == "js": // to wait inside one of a page's callbacks would never end
		go g.lastWords().say(conn, why)
	default:
		g.lastWords().say(conn, why)
	}
	g.conn, g.Ended = nil, &why
}

// lastWords share nothing that the guest will change.
type lastWords struct {
	farewell *session.Farewell
	hello    [][]byte // nil once the handshake is done
}

func (g *Guest) lastWords() lastWords {
	var w wire.Writer
	g.Commands.Write(&w, 0, math.MaxInt)
	words := lastWords{farewell: session.NewFarewell(w.Bytes(), g.leg)}
	if !g.welcomed {
		words.hello = g.hello
	}
	return words
}

func (words lastWords) say(conn transport.Conn, why transport.Closed) {
	send := func(packet []byte) { _ = conn.Send(packet) } // Receive reports a connection that has ended
	for step := 0; words.listen(conn); step++ {
		if len(words.hello) > 0 {
			send(words.hello[step%len(words.hello)])
		}
		words.farewell.Step(send)
		time.Sleep(session.FarewellStep)
	}
	conn.Close(why)
	<-transport.Linger(conn)
}

// listen reports whether there is reason to go on.
func (words lastWords) listen(conn transport.Conn) bool {
	for range maxPacketsPerUpdate {
		packet, err := conn.Receive()
		if packet == nil {
			return err == nil && !words.farewell.Delivered() && !words.farewell.Hopeless()
		}
		words.farewell.Read(packet)
	}
	return !words.farewell.Hopeless()
}

// takeFarewell answers a server that has removed the player. Once all has come it fires the last events, and returns
// the server's reason, unless the player has only moved to another room.
func (g *Guest) takeFarewell() (lost error) {
	if ack := g.farewell.Ack(g.leg); ack != nil && g.conn != nil {
		g.transmit(ack)
	}
	message, whole := g.farewell.Message()
	if !whole {
		return nil
	}
	g.farewell = session.FarewellInbox{}
	g.releaseAll()
	if len(message) > 0 && message[0] == session.Described && !g.welcomed {
		return g.takeDescription(message[1:])
	}
	r := &g.reader
	r.Reset(message)
	why := &transport.Closed{Code: transport.Code(r.Bits(8)), Reason: string(r.AppendBlob(nil))}
	keptWorld := r.Flag()
	if !keptWorld && !g.welcomed {
		g.forgetWorld()
	}
	g.Inbox.ParseLast(r, g.sentSchema())
	var move session.Move
	if why.Code == transport.Moved {
		g.Commands.ReadAck(r)
		move = session.ReadMove(r)
	}
	err := r.Finish()
	if err == nil {
		err = g.Inbox.Fire(g.Mirror)
	}
	if err == nil && why.Code == transport.Moved {
		err = g.follow(move)
	}
	switch {
	case err != nil:
		return &transport.Closed{Code: transport.BadPacket, Reason: "a farewell: " + err.Error()}
	case why.Code == transport.Moved:
		return nil
	}
	return why
}
