//go:build !js

package ws_test

import (
	"crypto/tls"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"runtime"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/devcert"
	"github.com/sightline/sightline/transport/ws"
)

func serve(t *testing.T, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// bareClient does only what a test makes it do.
type bareClient struct {
	*websocket.Conn
	tcp net.Conn
}

func connectBare(t *testing.T, options ...ws.Option) (server transport.Conn, client bareClient) {
	inbox := loopback.NewInbox()
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { client.tcp = info.Conn }}
	url := serve(t, ws.Handler(inbox.Accept, options...))
	conn, _, err := websocket.Dial(httptrace.WithClientTrace(t.Context(), trace), url, nil) //nolint:bodyclose // the library owns the body
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	client.Conn = conn
	return inbox.Next(t), client
}

func TestOrigins(t *testing.T) {
	inbox := loopback.NewInbox()
	strict := serve(t, ws.Handler(inbox.Accept))
	open := serve(t, ws.Handler(inbox.Accept, ws.AllowOrigins("https://*.example.com")))
	for _, c := range []struct {
		url, origin string
		allowed     bool
	}{
		{strict, strict, true},
		{strict, "https://play.example.com", false},
		{open, "https://play.example.com", true},
		{open, "http://play.example.com", false},
		{open, "https://example.org", false},
	} {
		options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {c.origin}}}
		conn, _, err := websocket.Dial(t.Context(), c.url, options) //nolint:bodyclose // the library owns the body
		if !c.allowed {
			assert.ErrorContains(t, err, "403", c.origin)
			continue
		}
		require.NoError(t, err, c.origin)
		inbox.Next(t)
		require.NoError(t, conn.CloseNow())
	}
	assert.Empty(t, inbox)
}

func TestAnUntrustedCertificateIsRefused(t *testing.T) {
	server := httptest.NewTLSServer(ws.Handler(loopback.NewInbox().Accept))
	defer server.Close()
	_, err := ws.Dialer(server.URL)(t.Context())
	assert.ErrorAs(t, err, new(*tls.CertificateVerificationError))
	_, err = ws.Dialer(server.URL, ws.TLS(devcert.Trust(loopback.Certificate(t).Hash)))(t.Context())
	assert.ErrorContains(t, err, "has hash")
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	target := serve(t, ws.Handler(loopback.NewInbox().Accept))
	_, err := ws.Dialer(serve(t, http.RedirectHandler(target, http.StatusFound)))(t.Context())
	assert.ErrorContains(t, err, "302")
}

func TestABadMessageEndsTheConnection(t *testing.T) {
	for name, c := range map[string]struct {
		kind websocket.MessageType
		size int
		want transport.Code
	}{
		"empty":     {websocket.MessageBinary, 0, transport.BadPacket},
		"text":      {websocket.MessageText, 10, transport.BadPacket},
		"oversized": {websocket.MessageBinary, transport.MaxPacket + 1, transport.OverLimit},
		"huge":      {websocket.MessageBinary, 40_000, transport.OverLimit},
	} {
		t.Run(name, func(t *testing.T) {
			server, client := connectBare(t)
			require.NoError(t, client.Write(t.Context(), c.kind, make([]byte, c.size)))
			why := loopback.Reason(t, server)
			assert.Equal(t, c.want, why.Code)
			_, farewell, err := client.Read(t.Context())
			require.NoError(t, err)
			assert.Contains(t, string(farewell), why.Reason)
		})
	}
}

func TestAFloodOfControlFramesEndsTheConnection(t *testing.T) {
	server, client := connectBare(t)
	pong := []byte{0x8a, 0x80, 0, 0, 0, 0}
	for range 20_000 {
		if _, err := client.tcp.Write(pong); err != nil {
			break
		}
	}
	assert.Equal(t, transport.OverLimit, loopback.Reason(t, server).Code)
}

func TestAMessageThatIsCutOffIsNoPacket(t *testing.T) {
	t.Run("at the server", func(t *testing.T) {
		server, client := connectBare(t)
		firstFragment := []byte{0x02, 0x81, 0, 0, 0, 0, 'a'}
		_, err := client.tcp.Write(firstFragment)
		require.NoError(t, err)
		require.NoError(t, client.tcp.Close())
		requireBrokenWithNoPacket(t, server)
	})
	t.Run("at the client", func(t *testing.T) {
		url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if conn, err := websocket.Accept(w, r, nil); assert.NoError(t, err) {
				message, _ := conn.Writer(r.Context(), websocket.MessageBinary)
				_, _ = message.Write([]byte("a"))
				time.AfterFunc(50*time.Millisecond, func() { _ = conn.CloseNow() })
				_ = conn.Ping(r.Context()) // flushes the fragment
			}
		}))
		requireBrokenWithNoPacket(t, loopback.Dial(t, ws.Dialer(url)))
	})
}

func requireBrokenWithNoPacket(t *testing.T, conn transport.Conn) {
	var packet []byte
	var err error
	require.Eventually(t, func() bool {
		packet, err = conn.Receive()
		return packet != nil || err != nil
	}, 10*time.Second, time.Millisecond)
	require.Nil(t, packet)
	require.NotErrorAs(t, err, new(*transport.Closed))
}

func TestAPeerThatNeverReadsTimesOut(t *testing.T) {
	t.Parallel()
	server, client := connectBare(t, ws.Timeout(100*time.Millisecond))
	packet := make([]byte, transport.MaxPacket)
	require.Eventually(t, func() bool {
		for range 64 {
			_ = server.Send(packet)
		}
		return server.Send(packet) != nil
	}, 10*time.Second, time.Millisecond)
	assert.Equal(t, transport.TimedOut, loopback.Reason(t, server).Code)

	// The client answers nothing, and the server must let go of the socket all the same.
	require.NoError(t, client.tcp.SetReadDeadline(time.Now().Add(10*time.Second)))
	_, err := io.Copy(io.Discard, client.tcp)
	assert.NoError(t, err)
}

func TestASlowPeerSkipsToTheNewestFrame(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("how much the kernel holds differs between systems")
	}
	const frames, frameSize = 100, 64
	server, client := connectBare(t)
	packet := make([]byte, transport.MaxPacket)
	for frame := range frames {
		binary.BigEndian.PutUint16(packet, uint16(frame))
		for range frameSize {
			require.NoError(t, server.Send(packet))
		}
		time.Sleep(time.Millisecond)
	}
	server.Close(transport.Closed{})
	var stale, newest int
	for {
		kind, message, err := client.Read(t.Context())
		require.NoError(t, err)
		if kind == websocket.MessageText {
			break
		}
		if binary.BigEndian.Uint16(message) == frames-1 {
			newest++
		} else {
			stale++
		}
	}
	assert.Equal(t, frameSize, newest)
	assert.Less(t, stale, 10*frameSize)
}
