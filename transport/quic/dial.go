//go:build !js

package quic

import (
	"context"
	"fmt"

	quicgo "github.com/quic-go/quic-go"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

// Dialer connects to Listen at an address such as "game.example.com:4433".
func Dialer(address string, options ...Option) transport.Dialer {
	s := newSettings(options)
	return func(ctx context.Context) (transport.Conn, error) {
		conn, err := quicgo.DialAddr(ctx, address, s.clientTLS(protocol), s.plainConfig())
		if err != nil {
			return nil, fmt.Errorf("quic: dialing %s: %w", address, explain(err))
		}
		return pump.Client(clientSocket{socket{conn, conn}, conn}, s.timeout), nil
	}
}
