//go:build !js

package quic

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	quicgo "github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/quic-go/quicvarint"
	"github.com/quic-go/webtransport-go"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

// sessionSocket is a pump.Socket on a WebTransport session that has a QUIC connection to itself.
type sessionSocket struct {
	socket
	session *webtransport.Session
	ending  context.Context // its cause is why the session ended
}

func newSessionSocket(conn *quicgo.Conn, session *webtransport.Session) sessionSocket {
	ending, end := context.WithCancelCause(context.Background())
	go func() { end(awaitEnd(conn, session)) }()
	return sessionSocket{socket{conn, session}, session, ending}
}

// awaitEnd waits for a stream, as only that call returns the session's reason. A peer can open one with the credit
// meant for QPACK.
func awaitEnd(conn *quicgo.Conn, session *webtransport.Session) error {
	_, err := session.AcceptUniStream(context.Background())
	if err == nil {
		return pump.Reason(transport.BadPacket, "a stream, where only datagrams are used")
	}
	if _, ok := errors.AsType[*webtransport.SessionError](err); ok {
		return explain(err)
	}
	// If the whole connection ended, the session kept only the text of its error, and the error itself follows.
	select {
	case <-conn.Context().Done():
		return explain(context.Cause(conn.Context()))
	case <-time.After(time.Second):
		return err
	}
}

func (s sessionSocket) Read() ([]byte, error) {
	datagram, err := s.session.ReceiveDatagram(s.ending)
	if err != nil {
		<-s.ending.Done()
		return nil, context.Cause(s.ending)
	}
	return datagram, nil
}

// serverSessionSocket gives its reason by closing the session, because a browser hides a connection's from the page.
type serverSessionSocket struct {
	sessionSocket
	request *http3.Stream
}

const closeSessionCapsule http3.CapsuleType = 0x2843

// Close writes the capsule itself. The library's CloseWithError also stops reading the request, which Chromium takes
// for a lost connection before it has seen the reason.
func (s serverSessionSocket) Close(why transport.Closed) {
	value := append(binary.BigEndian.AppendUint32(nil, wireCode(why.Code)), why.Reason...)
	// A peer that is gone cannot be told, and there is nothing else to do about it.
	_ = http3.WriteCapsule(quicvarint.NewWriter(s.request), closeSessionCapsule, value)
	_ = s.request.Close()
	<-s.conn.Context().Done() // the client closes it once it has the reason
}
