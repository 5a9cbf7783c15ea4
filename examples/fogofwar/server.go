package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/devcert"
	"github.com/sightline/sightline/transport/quic"
	"github.com/sightline/sightline/transport/ws"
)

// anyLoopbackPort is where the server listens when its clients are in the same process.
const anyLoopbackPort = "127.0.0.1:0"

// serverOptions let anyone play: a real game would check the credential.
func serverOptions(more ...sightline.ServerOption) []sightline.ServerOption {
	admitAll := sightline.Authenticate(func(context.Context, []byte) (string, error) { return "", nil })
	return append(append(game.ServerOptions(), admitAll), more...)
}

// newServer makes a server with a populated town.
func newServer(o options, more ...sightline.ServerOption) (*sightline.Server, error) {
	server, err := sightline.NewServer(sightline.NewWorld(), game.Schema(), serverOptions(more...)...)
	if err != nil {
		return nil, err
	}
	game.Populate(server.Sim, o.town(), o.entities, o.seed)
	return server, game.Setup(server, o.town())
}

// An entrance is the way to a server.
type entrance struct {
	dial transport.Dialer
	// flags are those with which another process gets here.
	flags string
	close func()
}

// openEntrance gives accept the connections of one transport.
func openEntrance(kind, address string, accept func(transport.Conn)) (entrance, error) {
	switch kind {
	case "ws":
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return entrance{}, err
		}
		address = listener.Addr().String()
		return entrance{dialer(kind, address, ""), "-connect " + address, serve(listener, ws.Handler(accept))}, nil
	case "quic":
		certificate, err := devcert.New()
		if err != nil {
			return entrance{}, err
		}
		listener, err := quic.Listen(address, certificate.TLS, accept)
		if err != nil {
			return entrance{}, err
		}
		address = listener.Addr().String()
		flags := fmt.Sprintf("-transport quic -connect %s -cert %s", address, certificate.Hash)
		return entrance{dialer(kind, address, certificate.Hash), flags, func() { _ = listener.Close() }}, nil
	}
	return entrance{close: func() {}, dial: func(context.Context) (transport.Conn, error) {
		serverEnd, clientEnd := transport.Pipe()
		accept(serverEnd)
		return clientEnd, nil
	}}, nil
}

func dialer(kind, address, certificateHash string) transport.Dialer {
	if kind == "quic" {
		return quic.Dialer(address, quic.TrustHash(certificateHash))
	}
	return ws.Dialer("ws://" + address)
}

// serve answers in the background until stop is called.
func serve(listener net.Listener, handler http.Handler) (stop func()) {
	web := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = web.Serve(listener) }()
	return func() { _ = web.Close() }
}
