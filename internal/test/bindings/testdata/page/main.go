//go:build js

// Command page is a client in a browser. It shows what it holds in a global variable, and greets each connection.
package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall/js"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/quic"
	"github.com/sightline/sightline/transport/ws"
)

func main() { js.Global().Set("shown", "ended: "+play().Error()) }

// giveUpOn makes a dial that the server leaves unanswered. A browser would hold the next one back behind it.
func giveUpOn(dial transport.Dialer) error {
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	if _, err := dial(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the first dial did not stall: %w", err)
	}
	return nil
}

func play() error {
	url := js.Global().Get("serverURL").String()
	dial := ws.Dialer(url)
	if strings.HasPrefix(url, "https") {
		dial = quic.WebTransportDialer(url, quic.TrustHash(js.Global().Get("certificateHash").String()), quic.Timeout(time.Minute))
	} else if err := giveUpOn(ws.Dialer(url + "/stalled")); err != nil {
		return err
	}
	schema := sightline.NewSchema()
	sightline.RegisterCommand[string](schema)
	client, err := sightline.Dial(sightline.NewWorld(), schema, dial, sightline.Credential([]byte("ada")), sightline.Timeout(time.Minute))
	if err != nil {
		return err
	}
	connections := 0
	client.OnConnect(func() {
		connections++
		err = sightline.Send(client, fmt.Sprint("hello ", connections))
	})
	for ; err == nil; time.Sleep(time.Second / 30) {
		if err := client.Update(); err != nil {
			return err
		}
		count, sum := 0, 0.0
		for _, at := range sightline.All[sightline.Position](client) {
			count, sum = count+1, sum+at.X
		}
		js.Global().Set("shown", fmt.Sprintf("connection %d: %d entities, sum %g", connections, count, sum))
	}
	return err
}
