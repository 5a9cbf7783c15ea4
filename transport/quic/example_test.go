//go:build !js

package quic_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/devcert"
	"github.com/sightline/sightline/transport/quic"
)

func ExampleListen() {
	certificate, err := devcert.New()
	if err != nil {
		log.Fatal(err)
	}
	// A game passes its server's Accept method here.
	accepted := make(chan transport.Conn, 1)
	listener, err := quic.Listen("127.0.0.1:0", certificate.TLS, func(conn transport.Conn) { accepted <- conn })
	if err != nil {
		log.Fatal(err)
	}

	dial := quic.Dialer(listener.Addr().String(), quic.TrustHash(certificate.Hash))
	if _, err := dial(context.Background()); err != nil {
		log.Fatal(err)
	}
	serverEnd := <-accepted
	if err := listener.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(serverEnd.Send([]byte("hello")))
	// Output: connection closed (shutting down): "the listener closed"
}

func ExampleListenWebTransport() {
	certificate, err := devcert.New()
	if err != nil {
		log.Fatal(err)
	}
	accept := func(transport.Conn) {} // the server's Accept method
	listener, err := quic.ListenWebTransport("127.0.0.1:0", certificate.TLS, accept,
		quic.AllowOrigins("localhost:*"), quic.MaxHandshakes(256))
	if err != nil {
		log.Fatal(err)
	}

	// The same line works in a browser.
	dial := quic.WebTransportDialer("https://"+listener.Addr().String(), quic.TrustHash(certificate.Hash))
	_, err = dial(context.Background())
	fmt.Println(err == nil, listener.Close())
	// Output: true <nil>
}
