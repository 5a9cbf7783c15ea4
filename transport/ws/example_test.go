//go:build !js

package ws_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/ws"
)

func Example() {
	// A game passes its server's Accept method here.
	accept := func(conn transport.Conn) {
		conn.Close(transport.Closed{Code: transport.Overloaded, Reason: "try later"})
	}
	web := httptest.NewServer(ws.Handler(accept, ws.AllowOrigins("https://play.example.com")))
	defer web.Close()

	dial := ws.Dialer("ws://" + web.Listener.Addr().String())
	conn, err := dial(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for err == nil {
		time.Sleep(time.Millisecond)
		_, err = conn.Receive()
	}
	fmt.Println(err)
	// Output: connection closed (overloaded): "try later"
}
