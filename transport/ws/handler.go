//go:build !js

package ws

import (
	"net/http"
	"net/netip"

	"github.com/coder/websocket"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

// Handler upgrades requests to WebSocket and gives each connection to accept, which must not block, may be called
// from several goroutines at once, and becomes responsible for closing it.
//
// The client's address is the request's RemoteAddr, which middleware may set from a trusted proxy's header.
// The time before a request is complete belongs to the http.Server: set its ReadHeaderTimeout.
func Handler(accept func(transport.Conn), options ...Option) http.Handler {
	s := newSettings(options)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		upgrade := &upgradeWriter{ResponseWriter: w}
		conn, err := websocket.Accept(upgrade, r, &websocket.AcceptOptions{OriginPatterns: s.origins})
		if err != nil {
			return // Accept has answered with the cause
		}
		socket := newSocket(conn, prepareTCP(upgrade.stream.Conn))
		go pump.Serve(serverSocket{socket, upgrade.stream}, clientOf(r), s.timeout, accept)
	})
}

// clientOf also takes an address without a port, as middleware for proxies leaves it.
func clientOf(r *http.Request) netip.Addr {
	if withPort, err := netip.ParseAddrPort(r.RemoteAddr); err == nil {
		return withPort.Addr()
	}
	address, _ := netip.ParseAddr(r.RemoteAddr) // the zero value, for a Unix socket
	return address
}

type serverSocket struct {
	*socket
	stream *stream
}

func (s serverSocket) Read() ([]byte, error) {
	message, err := s.socket.Read()
	s.stream.refund(len(message))
	return message, err
}

func (s serverSocket) Write(packets [][]byte) error {
	if len(packets) < 2 {
		return s.socket.Write(packets)
	}
	return s.stream.gather(func() error { return s.socket.Write(packets) })
}
