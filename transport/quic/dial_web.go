package quic

import (
	"context"
	"fmt"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

// WebTransportDialer connects to ListenWebTransport at a URL such as "https://game.example.com:4433".
//
// In a browser it uses the browser's WebTransport. Elsewhere it is meant for tests: webtransport-go holds only 32
// datagrams for its reader, so it can lose part of a large frame. Programs should use Dialer.
func WebTransportDialer(url string, options ...Option) transport.Dialer {
	s := newSettings(options)
	return func(ctx context.Context) (transport.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, s.timeout)
		defer cancel()
		socket, err := s.dialWeb(ctx, url)
		if err != nil {
			return nil, fmt.Errorf("quic: dialing %s: %w", url, err)
		}
		return pump.Client(socket, s.timeout), nil
	}
}
