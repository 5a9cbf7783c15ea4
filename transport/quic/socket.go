//go:build !js

package quic

import (
	"context"
	"errors"
	"time"

	quicgo "github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

// datagrams is a QUIC connection or a WebTransport session.
type datagrams interface {
	SendDatagram([]byte) error
	ReceiveDatagram(context.Context) ([]byte, error)
}

// socket is a pump.Socket that gives its reason by closing the QUIC connection.
type socket struct {
	conn      *quicgo.Conn
	datagrams datagrams
}

func (s socket) Read() ([]byte, error) {
	datagram, err := s.datagrams.ReceiveDatagram(context.Background())
	if err != nil {
		return nil, explain(err)
	}
	return datagram, nil
}

func (s socket) Write(packets [][]byte) error {
	for _, packet := range packets {
		if err := s.datagrams.SendDatagram(packet); err != nil {
			return err
		}
	}
	return nil
}

func (s socket) Close(why transport.Closed) { closeConn(s.conn, why) }
func (s socket) Abort(why transport.Closed) { closeConn(s.conn, why) }

// clientSocket lets a client's last commands go before it leaves.
type clientSocket struct {
	pump.Socket
	conn *quicgo.Conn
}

// Close waits for a while, because the library drops the datagrams that it has not yet sent, and does not say when it has.
func (s clientSocket) Close(why transport.Closed) {
	const headStart = 10 * time.Millisecond
	if why.Code == transport.Left {
		select {
		case <-time.After(headStart + s.conn.ConnectionStats().SmoothedRTT):
		case <-s.conn.Context().Done():
		}
	}
	s.Socket.Close(why)
}

func closeConn(conn *quicgo.Conn, why transport.Closed) {
	_ = conn.CloseWithError(quicgo.ApplicationErrorCode(wireCode(why.Code)), why.Reason) // it never fails
}

// explain turns the libraries' errors into a *transport.Closed where they hold a reason.
func explain(err error) error {
	if closed, ok := errors.AsType[*quicgo.ApplicationError](err); ok {
		return peerClosed(uint64(closed.ErrorCode), closed.ErrorMessage)
	}
	if closed, ok := errors.AsType[*webtransport.SessionError](err); ok {
		return peerClosed(uint64(closed.ErrorCode), closed.Message)
	}
	if _, ok := errors.AsType[*quicgo.IdleTimeoutError](err); ok {
		return pump.Reason(transport.TimedOut, "the peer went silent")
	}
	return err
}
