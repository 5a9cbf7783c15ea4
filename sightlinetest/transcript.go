package sightlinetest

import (
	"crypto/sha256"
	"fmt"

	"github.com/sightline/sightline/transport"
)

// transcript is all that one client could observe of the server.
type transcript []observation

func (t transcript) packets() (count int) {
	for _, o := range t {
		if o.end == "" {
			count++
		}
	}
	return count
}

// An observation is a packet, or the end of a connection.
type observation struct {
	tick   uint64
	size   int
	digest [sha256.Size]byte
	end    string
}

func (o observation) String() string {
	if o.end != "" {
		return "the end of its connection, " + o.end
	}
	return fmt.Sprintf("a packet of %d bytes", o.size)
}

type recorder struct {
	transport.Conn
	game   *Game
	client *Client
	ended  bool
}

func (r *recorder) notePacket(packet []byte) {
	r.client.transcript = append(r.client.transcript, observation{tick: r.game.Now(), size: len(packet), digest: sha256.Sum256(packet)})
}

func (r *recorder) noteEnd(why transport.Closed) {
	if !r.ended {
		r.ended = true
		r.client.transcript = append(r.client.transcript, observation{tick: r.game.Now(), end: fmt.Sprintf("%v: %q", why.Code, why.Reason)})
	}
}

// Linger implements transport.Lingerer.
func (r *recorder) Linger() <-chan struct{} { return transport.Linger(r.Conn) }

// serverRecorder is the server's end of a client's first connection. It notes even the packets that the link loses.
type serverRecorder struct{ recorder }

func (r *serverRecorder) Send(packet []byte) error {
	r.notePacket(packet)
	return r.Conn.Send(packet)
}

func (r *serverRecorder) Close(why transport.Closed) {
	r.noteEnd(why)
	r.Conn.Close(why)
}

// clientRecorder is the client's end of a later connection, whose other end a test may give to any server in any way.
type clientRecorder struct{ recorder }

func (r *clientRecorder) Receive() ([]byte, error) {
	packet, err := r.Conn.Receive()
	if err != nil {
		r.noteEnd(transport.ReasonFor(err))
	} else if packet != nil {
		r.notePacket(packet)
	}
	return packet, err
}
