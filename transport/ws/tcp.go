//go:build !js

package ws

import (
	"crypto/tls"
	"net"
)

// prepareTCP tunes the connection beneath conn, and returns a function that closes it without waiting as TLS would.
func prepareTCP(conn net.Conn) (sever func()) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		limitUnsent(tcp)
	}
	return func() { _ = conn.Close() }
}
