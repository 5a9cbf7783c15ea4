package guest

import (
	"fmt"
	"runtime"

	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// Leave ends the session. It returns once the server has the commands that wait and has been told, so that the process
// may exit.
func (g *Guest) Leave() {
	why := transport.Closed{Code: transport.Left, Reason: session.ClientClosed}
	if g.redialer != nil {
		g.redialer.stop()
	}
	if g.moved {
		g.forgetCommands(0, tooLateForRoom)
	}
	conn, waiting := g.conn, g.Commands.Unacked()
	switch {
	case conn == nil && waiting > 0 && g.Ended == nil:
		g.Scene.Faults.Report(fmt.Errorf("the client was closed with no connection, so the server may not have its last %d commands", waiting))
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
	g.presenter.releaseAll()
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
	g.Inbox.ParseLast(r)
	var move session.Move
	if why.Code == transport.Moved {
		move = session.ReadMove(r)
	}
	err := r.Finish()
	if err == nil {
		err = g.Inbox.Fire()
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
