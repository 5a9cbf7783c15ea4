//go:build !js

package ws_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/devcert"
	"github.com/sightline/sightline/transport/ws"
)

func ExampleTLS() {
	certificate, err := devcert.New()
	if err != nil {
		log.Fatal(err)
	}
	web := httptest.NewUnstartedServer(ws.Handler(func(transport.Conn) {})) // the server's Accept method
	web.TLS = certificate.TLS
	web.StartTLS()
	defer web.Close()

	dial := ws.Dialer("wss://"+web.Listener.Addr().String(), ws.TLS(devcert.Trust(certificate.Hash)))
	conn, err := dial(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	conn.Close(transport.Closed{Code: transport.Left})
	fmt.Println("connected over TLS")
	// Output: connected over TLS
}
