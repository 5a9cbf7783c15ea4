package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/devcert"
	"github.com/sightline/sightline/transport/quic"
	"github.com/sightline/sightline/transport/ws"
)

// loopback is the only host that this command listens on or dials.
const loopback = "127.0.0.1"

func listen(name string, secure *tls.Config, accept func(transport.Conn)) (port int, _ io.Closer, _ error) {
	listenUDP := quic.Listen
	switch name {
	case "ws":
		return listenTCP(nil, accept)
	case "wss":
		return listenTCP(secure, accept)
	case "webtransport":
		listenUDP = quic.ListenWebTransport
	case "quic":
	default:
		return 0, nil, fmt.Errorf("there is no transport %q: choose among ws, wss, quic and webtransport", name)
	}
	listener, err := listenUDP(loopback+":0", secure, accept)
	if err != nil {
		return 0, nil, err
	}
	return listener.Addr().(*net.UDPAddr).Port, listener, nil
}

func listenTCP(secure *tls.Config, accept func(transport.Conn)) (port int, _ io.Closer, _ error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return 0, nil, err
	}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	web := &http.Server{Handler: ws.Handler(accept), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = web.Serve(listener) }() // a failure shows as clients that cannot join
	return listener.Addr().(*net.TCPAddr).Port, web, nil
}

func dialer(name string, port int, hash string) transport.Dialer {
	address := fmt.Sprint(loopback, ":", port)
	switch name {
	case "ws":
		return ws.Dialer("ws://" + address)
	case "wss":
		return ws.Dialer("wss://"+address, ws.TLS(devcert.Trust(hash)))
	case "quic":
		return quic.Dialer(address, quic.TrustHash(hash))
	}
	return quic.WebTransportDialer("https://"+address, quic.TrustHash(hash))
}
