//go:build !js

package quic

import (
	"cmp"
	"context"
	"net"
	"net/url"

	quicgo "github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

func (s settings) dialWeb(ctx context.Context, rawURL string) (pump.Socket, error) {
	target, err := url.Parse(rawURL)
	if err != nil {
		return nil, err
	}
	address := net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), "443"))
	conn, err := quicgo.DialAddr(ctx, address, s.clientTLS(http3.NextProtoH3), s.webConfig())
	if err != nil {
		return nil, explain(err)
	}
	giveUp := func() { closeConn(conn, transport.Closed{Code: transport.Left, Reason: "dialing failed"}) }
	// The library does not watch the context while it waits for the response.
	defer context.AfterFunc(ctx, giveUp)()
	session, err := openSession(ctx, conn, rawURL)
	if err != nil {
		giveUp()
		return nil, cmp.Or(ctx.Err(), explain(err))
	}
	return clientSocket{newSessionSocket(conn, session), conn}, nil
}

func openSession(ctx context.Context, conn *quicgo.Conn, url string) (*webtransport.Session, error) {
	client, err := new(webtransport.Transport).NewClientConn(conn)
	if err != nil {
		return nil, err
	}
	_, session, err := client.Dial(ctx, url, nil) //nolint:bodyclose // the library owns the body
	return session, err
}
