package ws

import (
	"context"

	"github.com/coder/websocket"
)

type platformSettings struct{}

func (platformSettings) dial(ctx context.Context, url string) (*socket, error) {
	conn, _, err := websocket.Dial(ctx, url, nil)
	if err != nil {
		return nil, err
	}
	// A page has no way to sever a WebSocket. The browser gives up on an unanswered close by itself.
	return newSocket(conn, func() {}), nil
}
