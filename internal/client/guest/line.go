package guest

import (
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/transport"
)

// probeEvery is how many silent updates pass between two probes.
const probeEvery = 15

// line is the connection that a guest has now. It deals in packets, and knows nothing of the world.
type line struct {
	// These count over all connections.
	BytesReceived, BytesSent uint64

	conn transport.Conn
	// leg counts the handshakes before this one on the connection: each move to another room begins a new one.
	leg       uint64
	hello     [][]byte
	helloPart int // counts those sent
	welcomed  bool
	assembler stream.Assembler
	farewell  session.FarewellInbox
	allowance allowance
	quiet     int // updates since anything was sent
	silent    int // updates since a packet came
	link      linkMeter
}

// Connected reports whether a frame has come over a connection that has not ended.
func (l *line) Connected() bool { return l.conn != nil && l.welcomed }

func (l *line) beginLeg(leg uint64, hello [][]byte) {
	l.leg, l.hello, l.welcomed, l.assembler = leg, hello, false, stream.AssemblerAfter(leg)
	l.farewell, l.allowance = session.FarewellInbox{}, allowance{}
	l.link.noteHello()
	l.sayHello()
}

// detach ends the connection, if there is one. The world stays as it is.
func (l *line) detach(why transport.Closed) {
	if l.conn != nil {
		l.conn.Close(why)
		l.conn = nil
	}
}

// transmit ignores an error, which the next Receive reports after the packets that came before it.
func (l *line) transmit(packet []byte) {
	l.quiet = 0
	l.BytesSent += uint64(len(packet))
	_ = l.conn.Send(packet)
}

func (l *line) sayHello() {
	for range l.hello {
		if l.allowance.take() {
			l.transmit(l.hello[l.helloPart%len(l.hello)])
			l.helloPart++
		}
	}
	l.quiet = 0
}

// probe repeats a packet of the hello, which a server that knows the client ignores. One that has restarted resets the
// connection, but over QUIC only for a packet that is larger than an ack.
func (l *line) probe(heard bool) {
	l.silent++
	if heard {
		l.silent = 0
	} else if l.Connected() && l.silent%probeEvery == 0 && l.allowance.take() {
		l.transmit(l.hello[0])
	}
}

// Loss is the share of the server's recent packets that never came.
func (l *line) Loss() float64 { return l.link.lost / max(l.link.sent, 1) }
