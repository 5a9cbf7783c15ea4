//go:build !js

package ws_test

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/ws"
)

// script is a client's connection that says given bytes and hangs up.
type script struct {
	net.Conn
	io.Reader
}

func (s script) Read(buffer []byte) (int, error) { return s.Reader.Read(buffer) }
func (script) Write(data []byte) (int, error)    { return len(data), nil }
func (script) Close() error                      { return nil }

type scriptedUpgrade struct {
	http.ResponseWriter
	conn script
}

func (s scriptedUpgrade) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return s.conn, bufio.NewReadWriter(bufio.NewReader(s.conn), bufio.NewWriter(s.conn)), nil
}

// FuzzStream sends anything after the upgrade. Only packets of a legal size come out, and the connection is freed.
func FuzzStream(f *testing.F) {
	const mask = "\x00\x00\x00\x00"
	f.Add([]byte("\x82\x82" + mask + "hi" + "\x89\x80" + mask + "\x81\x8a" + mask + "closed 1 x"))
	f.Add([]byte("\x02\x81" + mask + "a" + "\x80\x81" + mask + "b" + "\x88\x82" + mask + "\x03\xe8"))
	f.Add(append([]byte("\x82\xfe\x04\x4d"+mask), make([]byte, transport.MaxPacket+1)...))
	request := httptest.NewRequest(http.MethodGet, "/", nil)
	request.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"},
		"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
	f.Fuzz(func(t *testing.T, said []byte) {
		accepted := make(chan transport.Conn, 1)
		upgrade := scriptedUpgrade{httptest.NewRecorder(), script{Reader: bytes.NewReader(said)}}
		ws.Handler(func(conn transport.Conn) { accepted <- conn }).ServeHTTP(upgrade, request)
		conn := <-accepted
		<-conn.(transport.Lingerer).Linger()
		packet, err := conn.Receive()
		for ; err == nil; packet, err = conn.Receive() {
			require.NotEmpty(t, packet)
			require.LessOrEqual(t, len(packet), min(transport.MaxPacket, len(said)))
		}
	})
}
