// Package loopback runs each real transport on the loopback interface, for tests.
package loopback

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/devcert"
	"github.com/sightline/sightline/transport/quic"
	"github.com/sightline/sightline/transport/ws"
)

// Address is any free port on the loopback interface.
const Address = "127.0.0.1:0"

// patience is long enough that only a fault exhausts it, even on a busy machine.
const patience = 15 * time.Second

// Transport is one way to connect.
type Transport struct {
	Name string
	// Listen gives connections to accept until the test ends, and returns the way to reach it.
	Listen func(t testing.TB, accept func(transport.Conn)) transport.Dialer
}

// The real transports.
var (
	WS           = Transport{"ws", listenWS}
	WSS          = Transport{"wss", listenWSS}
	QUIC         = Transport{"quic", listenQUIC}
	WebTransport = Transport{"webtransport", listenWebTransport}
	All          = []Transport{WS, WSS, QUIC, WebTransport}
)

// Memory is a pipe, for tests that run on every transport.
var Memory = Transport{
	Name: "memory",
	Listen: func(_ testing.TB, accept func(transport.Conn)) transport.Dialer {
		return func(context.Context) (transport.Conn, error) {
			serverEnd, clientEnd := transport.Pipe()
			accept(serverEnd)
			return clientEnd, nil
		}
	},
}

// Pair returns the two ends of a new connection, which are closed when the test ends.
func (tr Transport) Pair(t testing.TB) (serverEnd, clientEnd transport.Conn) {
	t.Helper()
	inbox := NewInbox()
	clientEnd = Dial(t, tr.Listen(t, inbox.Accept))
	return inbox.Next(t), clientEnd
}

// Dial returns a connection that is closed when the test ends.
func Dial(t testing.TB, dial transport.Dialer) transport.Conn {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	conn, err := dial(ctx)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close(transport.Closed{}) })
	return conn
}

// Certificate makes a certificate for a test's server.
func Certificate(t testing.TB) devcert.Certificate {
	t.Helper()
	certificate, err := devcert.New()
	require.NoError(t, err)
	return certificate
}

func listenWS(t testing.TB, accept func(transport.Conn)) transport.Dialer {
	server := httptest.NewServer(ws.Handler(accept))
	t.Cleanup(server.Close)
	return ws.Dialer("ws://" + server.Listener.Addr().String())
}

func listenWSS(t testing.TB, accept func(transport.Conn)) transport.Dialer {
	certificate := Certificate(t)
	server := httptest.NewUnstartedServer(ws.Handler(accept))
	server.TLS = certificate.TLS
	server.StartTLS()
	t.Cleanup(server.Close)
	return ws.Dialer("wss://"+server.Listener.Addr().String(), ws.TLS(devcert.Trust(certificate.Hash)))
}

func listenQUIC(t testing.TB, accept func(transport.Conn)) transport.Dialer {
	certificate := Certificate(t)
	listener, err := quic.Listen(Address, certificate.TLS, accept)
	return quic.Dialer(Keep(t, listener, err), quic.TrustHash(certificate.Hash))
}

func listenWebTransport(t testing.TB, accept func(transport.Conn)) transport.Dialer {
	certificate := Certificate(t)
	listener, err := quic.ListenWebTransport(Address, certificate.TLS, accept)
	return quic.WebTransportDialer("https://"+Keep(t, listener, err), quic.TrustHash(certificate.Hash))
}

// Keep requires that a listener has started, closes it when the test ends, and returns its address.
func Keep(t testing.TB, listener *quic.Listener, err error) string {
	t.Helper()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	return listener.Addr().String()
}
