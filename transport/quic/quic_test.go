//go:build !js

package quic_test

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"testing"
	"time"

	quicgo "github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/devcert"
	"github.com/sightline/sightline/transport/quic"
)

type flavor struct {
	listen   func(string, *tls.Config, func(transport.Conn), ...quic.Option) (*quic.Listener, error)
	dialer   func(string, ...quic.Option) transport.Dialer
	scheme   string
	protocol string
}

var (
	plain = flavor{quic.Listen, quic.Dialer, "", "sightline"}
	web   = flavor{quic.ListenWebTransport, quic.WebTransportDialer, "https://", "h3"}
)

func onBoth(t *testing.T, test func(*testing.T, flavor)) {
	t.Run("plain", func(t *testing.T) { test(t, plain) })
	t.Run("web", func(t *testing.T) { test(t, web) })
}

type server struct {
	flavor
	loopback.Inbox
	address, hash string
}

func (f flavor) start(t *testing.T, options ...quic.Option) server {
	certificate, inbox := loopback.Certificate(t), loopback.NewInbox()
	listener, err := f.listen(loopback.Address, certificate.TLS, inbox.Accept, options...)
	return server{f, inbox, loopback.Keep(t, listener, err), certificate.Hash}
}

func (s server) dial(ctx context.Context) (transport.Conn, error) {
	return s.dialer(s.scheme+s.address, quic.TrustHash(s.hash))(ctx)
}

// dialBare returns a connection that does only what the test makes it do, and its UDP socket.
func (s server) dialBare(t *testing.T) (*quicgo.Conn, net.PacketConn) {
	udp, err := net.ListenPacket("udp", loopback.Address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = udp.Close() })
	address, err := net.ResolveUDPAddr("udp", s.address)
	require.NoError(t, err)
	trust := devcert.Trust(s.hash)
	trust.NextProtos = []string{s.protocol}
	config := &quicgo.Config{EnableDatagrams: true}
	conn, err := quicgo.Dial(t.Context(), udp, address, trust, config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.CloseWithError(0, "") })
	return conn, udp
}

func (s server) openSession(t *testing.T, origin string) (*webtransport.Session, error) {
	client := &webtransport.Transport{TLSClientConfig: devcert.Trust(s.hash)}
	_, session, err := client.Dial(t.Context(), s.scheme+s.address, http.Header{"Origin": {origin}}) //nolint:bodyclose // the library owns the body
	if err == nil {
		t.Cleanup(func() { _ = session.CloseWithError(0, "") })
	}
	return session, err
}

func TestAListenerNeedsACertificate(t *testing.T) {
	onBoth(t, func(t *testing.T, f flavor) {
		_, err := f.listen(loopback.Address, nil, loopback.NewInbox().Accept)
		assert.ErrorContains(t, err, "needs a certificate")
	})
}

func TestAnUntrustedCertificateIsRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, f flavor) {
		s := f.start(t)
		_, err := f.dialer(f.scheme + s.address)(t.Context())
		assert.ErrorAs(t, err, new(*tls.CertificateVerificationError))
		_, err = f.dialer(f.scheme+s.address, quic.TrustHash(loopback.Certificate(t).Hash))(t.Context())
		assert.ErrorContains(t, err, "has hash "+s.hash)
		assert.Empty(t, s.Inbox)
		loopback.Dial(t, f.dialer(f.scheme+s.address, quic.TLS(devcert.Trust(s.hash))))
	})
}

func TestOrigins(t *testing.T) {
	strict, open := web.start(t), web.start(t, quic.AllowOrigins("localhost:*"))
	_, err := strict.openSession(t, "http://localhost:8080")
	assert.ErrorContains(t, err, "403")
	_, err = open.openSession(t, "https://example.org")
	assert.ErrorContains(t, err, "403")
	assert.Zero(t, len(strict.Inbox)+len(open.Inbox))

	_, err = strict.openSession(t, "https://"+strict.address)
	assert.NoError(t, err)
	_, err = open.openSession(t, "http://localhost:8080")
	assert.NoError(t, err)
}

func TestABadDatagramEndsTheConnection(t *testing.T) {
	codes := map[int]transport.Code{0: transport.BadPacket, transport.MaxPacket + 1: transport.OverLimit}
	for size, want := range codes {
		s := plain.start(t)
		conn, _ := s.dialBare(t)
		require.NoError(t, conn.SendDatagram(make([]byte, size)))
		assert.Equal(t, want, loopback.Reason(t, s.Next(t)).Code)

		s = web.start(t)
		session, err := s.openSession(t, "")
		require.NoError(t, err)
		require.NoError(t, session.SendDatagram(make([]byte, size)))
		assert.Equal(t, want, loopback.Reason(t, s.Next(t)).Code)
	}
}

func TestStreamsAreRefused(t *testing.T) {
	conn, _ := plain.start(t).dialBare(t)
	_, err := conn.OpenStream()
	assert.ErrorContains(t, err, "too many open streams")
	_, err = conn.OpenUniStream()
	assert.ErrorContains(t, err, "too many open streams")

	s := web.start(t)
	session, err := s.openSession(t, "")
	require.NoError(t, err)
	_, err = session.OpenStream()
	assert.ErrorContains(t, err, "too many open streams")
	stream, err := session.OpenUniStream()
	require.NoError(t, err)
	_, _ = stream.Write([]byte{1})
	assert.Equal(t, transport.BadPacket, loopback.Reason(t, s.Next(t)).Code)
}

func TestAPeerThatVanishesTimesOut(t *testing.T) {
	t.Parallel()
	s := plain.start(t, quic.Timeout(time.Second))
	_, udp := s.dialBare(t)
	serverEnd := s.Next(t)
	require.NoError(t, udp.Close())
	assert.Equal(t, transport.TimedOut, loopback.Reason(t, serverEnd).Code)
}

func TestHandshakesAreBoundedInNumberAndTime(t *testing.T) {
	t.Parallel()
	s := web.start(t, quic.MaxHandshakes(4), quic.Timeout(time.Second)) // of which one address gets half
	first, _ := s.dialBare(t)
	second, _ := s.dialBare(t)
	_, err := s.dial(t.Context())
	require.ErrorContains(t, err, "CONNECTION_REFUSED")
	for _, idle := range []*quicgo.Conn{first, second} {
		<-idle.Context().Done()
		assert.ErrorContains(t, context.Cause(idle.Context()), "no WebTransport session")
	}
	loopback.Dial(t, s.dial)
}

func TestAcceptedConnectionsAreNoHandshakes(t *testing.T) {
	onBoth(t, func(t *testing.T, f flavor) {
		s := f.start(t, quic.MaxHandshakes(1))
		for range 3 {
			client := loopback.Dial(t, s.dial)
			require.NoError(t, s.Next(t).Send([]byte{1}))
			assert.Equal(t, []byte{1}, loopback.Packet(t, client))
		}
	})
}

func TestClosingTheListenerTellsItsClients(t *testing.T) {
	onBoth(t, func(t *testing.T, f flavor) {
		certificate, inbox := loopback.Certificate(t), loopback.NewInbox()
		listener, err := f.listen(loopback.Address, certificate.TLS, inbox.Accept)
		require.NoError(t, err)
		dial := f.dialer(f.scheme+listener.Addr().String(), quic.TrustHash(certificate.Hash))
		kicked := loopback.Dial(t, dial)
		kickedEnd := inbox.Next(t)
		other := loopback.Dial(t, dial)
		inbox.Next(t)

		kickedEnd.Close(transport.Closed{Code: transport.Kicked})
		require.NoError(t, listener.Close())
		assert.Equal(t, transport.Kicked, loopback.Reason(t, kicked).Code)
		assert.Equal(t, transport.ShuttingDown, loopback.Reason(t, other).Code)
	})
}
