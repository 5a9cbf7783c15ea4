//go:build !js

package quic

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"

	quicgo "github.com/quic-go/quic-go"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

// Listener takes connections on one UDP port, in the background, until it is closed.
type Listener struct {
	settings settings
	accept   func(transport.Conn)
	endpoint *quicgo.Transport
	open     context.Context // done once Close is called
	shut     context.CancelFunc
	serving  sync.WaitGroup
}

var shuttingDown = transport.Closed{Code: transport.ShuttingDown, Reason: "the listener closed"}

// Listen takes connections from Dialer at a UDP address such as ":4433". It gives each to accept, which must not block,
// may be called from several goroutines at once, and becomes responsible for closing it.
func Listen(address string, config *tls.Config, accept func(transport.Conn), options ...Option) (*Listener, error) {
	l := &Listener{settings: newSettings(options), accept: accept}
	if err := l.start(address, config, protocol, l.settings.plainConfig(), l.servePlain); err != nil {
		return nil, err
	}
	return l, nil
}

// Addr is the address on which it listens.
func (l *Listener) Addr() net.Addr { return l.endpoint.Conn.LocalAddr() }

// Close closes the connections that are still open with ShuttingDown, waits up to 2 seconds for all reasons to be
// sent, and frees the port.
func (l *Listener) Close() error {
	l.shut()
	l.serving.Wait()
	return errors.Join(l.endpoint.Close(), l.endpoint.Conn.Close())
}

func (l *Listener) start(
	address string, secure *tls.Config, protocol string, config *quicgo.Config, serve func(*quicgo.Conn),
) error {
	if secure == nil {
		return errors.New("quic: a listener needs a certificate; package devcert makes one for development")
	}
	udp, err := net.ListenPacket("udp", address)
	if err != nil {
		return fmt.Errorf("quic: %w", err)
	}
	pending := newHandshakes(l.settings.maxHandshakes)
	l.endpoint = &quicgo.Transport{
		Conn: udp, ConnContext: pending.begin, VerifySourceAddress: pending.crowded,
		StatelessResetKey: l.settings.resetKey(secure, udp.LocalAddr()),
	}
	l.open, l.shut = context.WithCancel(context.Background())
	arrivals, err := l.endpoint.Listen(withProtocol(secure, protocol), config)
	if err != nil {
		return errors.Join(fmt.Errorf("quic: %w", err), l.Close())
	}
	l.serving.Go(func() { l.acceptAll(arrivals, serve) })
	return nil
}

func (l *Listener) acceptAll(arrivals *quicgo.Listener, serve func(*quicgo.Conn)) {
	// Closing it, rather than cancelling Accept, lets the connections that wait there learn why they end.
	context.AfterFunc(l.open, func() { _ = arrivals.Close() })
	for {
		conn, err := arrivals.Accept(context.Background())
		if err != nil {
			return
		}
		l.serving.Go(func() { serve(conn) })
	}
}

func (l *Listener) servePlain(conn *quicgo.Conn) {
	if finishHandshake(conn) {
		l.serveSocket(conn, socket{conn, conn})
	}
}

func (l *Listener) serveSocket(over *quicgo.Conn, socket pump.Socket) {
	var stopWatching func() bool
	pump.Serve(socket, addressOf(over.RemoteAddr()), l.settings.timeout, func(conn transport.Conn) {
		stopWatching = context.AfterFunc(l.open, func() { conn.Close(shuttingDown) })
		l.accept(conn)
	})
	stopWatching()
}
