//go:build !js

package quic_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/quic-go/quic-go/http3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/quic"
)

// relay passes one client's datagrams to a server and back, and silently drops those that pass refuses.
func relay(t *testing.T, server string, pass func(size int) bool) (address string) {
	target, err := net.ResolveUDPAddr("udp", server)
	require.NoError(t, err)
	udp, err := net.ListenPacket("udp", loopback.Address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = udp.Close() })
	go func() {
		var client net.Addr
		for buffer := make([]byte, 2048); ; {
			size, from, err := udp.ReadFrom(buffer)
			if err != nil {
				return
			}
			to := client
			if from.String() != server {
				client, to = from, target
			}
			if pass(size) {
				_, _ = udp.WriteTo(buffer[:size], to)
			}
		}
	}()
	return udp.LocalAddr().String()
}

func TestAPathWithTheLeastMTUCarriesTheLargestPacket(t *testing.T) {
	const mtu, ipv6AndUDP = 1280, 48
	onBoth(t, func(t *testing.T, f flavor) {
		s := f.start(t)
		s.address = relay(t, s.address, func(size int) bool { return size <= mtu-ipv6AndUDP })
		clientEnd := loopback.Dial(t, s.dial)
		serverEnd, largest := s.Next(t), bytes.Repeat([]byte{7}, transport.MaxPacket)
		require.NoError(t, clientEnd.Send(largest))
		assert.Equal(t, largest, loopback.Packet(t, serverEnd))
		require.NoError(t, serverEnd.Send(largest))
		assert.Equal(t, largest, loopback.Packet(t, clientEnd))
	})
}

func chosenPerClient(config *tls.Config) *tls.Config {
	return &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return config, nil }}
}

func TestATLSConfigMayBeChosenForEachClient(t *testing.T) {
	onBoth(t, func(t *testing.T, f flavor) {
		certificate := loopback.Certificate(t)
		listener, err := f.listen(loopback.Address, chosenPerClient(certificate.TLS), loopback.NewInbox().Accept)
		loopback.Dial(t, f.dialer(f.scheme+loopback.Keep(t, listener, err), quic.TrustHash(certificate.Hash)))
		assert.Empty(t, certificate.TLS.NextProtos, "the game's own config is left alone")
	})
}

func TestAnIdleClientNoticesARestartWithNoTimeout(t *testing.T) {
	onBoth(t, func(t *testing.T, f flavor) {
		certificate, schema := loopback.Certificate(t), sightline.NewSchema()
		server, err := sightline.NewServer(sightline.NewWorld(), schema,
			sightline.Authenticate(func(context.Context, []byte) (string, error) { return "", nil }))
		require.NoError(t, err)
		patient := quic.Timeout(time.Hour)
		first, err := f.listen(loopback.Address, certificate.TLS, server.Accept, patient)
		require.NoError(t, err)
		var cut atomic.Bool
		address := relay(t, first.Addr().String(), func(int) bool { return !cut.Load() })
		client, err := sightline.NewClient(sightline.NewWorld(), schema, loopback.Dial(t, f.dialer(f.scheme+address, quic.TrustHash(certificate.Hash), patient)))
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			return server.Tick() == nil && client.Update() == nil && client.Stats().ServerTick > 20 && client.Connected()
		}, 15*time.Second, time.Millisecond)

		cut.Store(true) // as in a crash, the client hears nothing of the end
		require.NoError(t, first.Close())
		time.Sleep(20 * time.Millisecond)
		second, err := f.listen(first.Addr().String(), chosenPerClient(certificate.TLS), server.Accept)
		loopback.Keep(t, second, err)
		cut.Store(false)
		require.Eventually(t, func() bool { err = client.Update(); return err != nil }, 15*time.Second, time.Millisecond)
		assert.ErrorContains(t, err, "stateless reset")
	})
}

// Draft 14 of WebTransport asks for flow control from a server that allows several sessions, as the library says ours does.
func TestWebTransportAnnouncesItsFlowControl(t *testing.T) {
	const initialMaxData, initialMaxStreamsUni, initialMaxStreamsBidi = 0x2b61, 0x2b64, 0x2b65
	conn, _ := web.start(t).dialBare(t)
	client := (&http3.Transport{EnableDatagrams: true}).NewClientConn(conn)
	select {
	case <-client.ReceivedSettings():
	case <-conn.Context().Done():
		require.FailNow(t, "no settings came")
	}
	for _, setting := range []uint64{initialMaxData, initialMaxStreamsUni, initialMaxStreamsBidi} {
		assert.Positive(t, client.Settings().Other[setting], "%#x", setting)
	}
}
