//go:build !js

package ws

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"

	"github.com/coder/websocket"
)

func (s platformSettings) dial(ctx context.Context, url string) (*socket, error) {
	web := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: s.tls}
	defer web.CloseIdleConnections()
	var beneath net.Conn
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { beneath = info.Conn }}
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: upgrader{web}, CheckRedirect: refuseRedirect}}
	conn, _, err := websocket.Dial(httptrace.WithClientTrace(ctx, trace), url, options) //nolint:bodyclose // the library owns the body
	if err != nil {
		return nil, err
	}
	return newSocket(conn, prepareTCP(beneath)), nil
}

// Browsers follow no redirect either. One could lead from wss to ws, with the player's credential sent next.
func refuseRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// upgrader puts hideEOF beneath a client's WebSocket.
type upgrader struct{ http.RoundTripper }

func (u upgrader) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := u.RoundTripper.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if body, upgraded := response.Body.(io.ReadWriteCloser); upgraded {
		response.Body = upgradedBody{body}
	}
	return response, nil
}

type upgradedBody struct{ io.ReadWriteCloser }

func (b upgradedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadWriteCloser.Read(buffer)
	return n, hideEOF(err)
}
