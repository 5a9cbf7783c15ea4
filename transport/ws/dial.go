package ws

import (
	"context"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

// Dialer connects to the Handler at a ws:// or wss:// URL.
func Dialer(url string, options ...Option) transport.Dialer {
	s := newSettings(options)
	return func(ctx context.Context) (transport.Conn, error) {
		socket, err := s.dial(ctx, url)
		if err != nil {
			return nil, err
		}
		return pump.Client(socket, s.timeout), nil
	}
}
