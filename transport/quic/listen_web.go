//go:build !js

package quic

import (
	"context"
	"crypto/tls"
	"net/http"

	quicgo "github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/sightline/sightline/transport"
)

const maxHeaderBytes = 8 << 10

type webListener struct {
	*Listener
	server *webtransport.Server
}

type connKey struct{}

// ListenWebTransport is Listen for browsers and WebTransportDialer. It answers on every path, and needs a UDP port of
// its own.
func ListenWebTransport(
	address string, config *tls.Config, accept func(transport.Conn), options ...Option,
) (*Listener, error) {
	l := &webListener{Listener: &Listener{settings: newSettings(options), accept: accept}}
	l.server = &webtransport.Server{
		// No stream is used, but Safari refuses a server that announces no flow control for them.
		Config:      &webtransport.Config{MaxIncomingStreams: 1, MaxIncomingUniStreams: 1, MaxIncomingData: streamWindow},
		CheckOrigin: func(r *http.Request) bool { return originAllowed(r, l.settings.origins) },
		H3: &http3.Server{
			Handler:        http.HandlerFunc(l.upgrade),
			MaxHeaderBytes: maxHeaderBytes,
			ConnContext: func(ctx context.Context, conn *quicgo.Conn) context.Context {
				return context.WithValue(ctx, connKey{}, conn)
			},
		},
	}
	limits := l.settings.webConfig()
	limits.MaxIncomingStreams = 1 // the request that opens the session
	if err := l.start(address, config, http3.NextProtoH3, limits, l.serve); err != nil {
		return nil, err
	}
	return l.Listener, nil
}

// serve counts a connection as a handshake until it has opened its session, and gives it a limited time for that.
func (l *webListener) serve(conn *quicgo.Conn) {
	waiting, stopWaiting := context.WithTimeout(l.open, l.settings.timeout)
	defer stopWaiting()
	context.AfterFunc(waiting, func() {
		if !finishHandshake(conn) {
			return
		}
		why := shuttingDown
		if l.open.Err() == nil {
			why = transport.Closed{Code: transport.TimedOut, Reason: "no WebTransport session was opened"}
		}
		closeConn(conn, why)
	})
	_ = l.server.ServeQUICConn(conn) // it fails only for a connection that is of no use, which ends above
}

func (l *webListener) upgrade(w http.ResponseWriter, r *http.Request) {
	session, err := l.server.Upgrade(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	conn := r.Context().Value(connKey{}).(*quicgo.Conn)
	if finishHandshake(conn) {
		l.serveSocket(conn, serverSessionSocket{newSessionSocket(conn, session), w.(http3.HTTPStreamer).HTTPStream()})
	}
}
