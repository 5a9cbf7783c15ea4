package transport_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
)

const largestFrame = 64

var everyTransport = append([]loopback.Transport{loopback.Memory}, loopback.All...)

func onEach(t *testing.T, transports []loopback.Transport, test func(*testing.T, loopback.Transport)) {
	for _, tr := range transports {
		t.Run(tr.Name, func(t *testing.T) {
			loopback.ForbidLeaks(t)
			test(t, tr)
		})
	}
}

func eachWay(t *testing.T, transports []loopback.Transport, test func(t *testing.T, from, to transport.Conn)) {
	onEach(t, transports, func(t *testing.T, tr loopback.Transport) {
		t.Run("down", func(t *testing.T) {
			server, client := tr.Pair(t)
			test(t, server, client)
		})
		t.Run("up", func(t *testing.T) {
			server, client := tr.Pair(t)
			test(t, client, server)
		})
	})
}

func TestPacketsArriveUnchanged(t *testing.T) {
	eachWay(t, everyTransport, func(t *testing.T, from, to transport.Conn) {
		for _, size := range []int{transport.MaxPacket, 1, 125, 126, 700} {
			want := bytes.Repeat([]byte{byte(size)}, size)
			lent := bytes.Clone(want)
			require.NoError(t, from.Send(lent))
			clear(lent)
			assert.Equal(t, want, loopback.Packet(t, to))
		}
		packet, err := to.Receive()
		require.NoError(t, err)
		assert.Nil(t, packet)
	})
}

// WebTransport's Go client is left out: see quic.WebTransportDialer.
func TestTheLargestFrameArrivesWhole(t *testing.T) {
	transports := []loopback.Transport{loopback.Memory, loopback.WS, loopback.WSS, loopback.QUIC}
	eachWay(t, transports, func(t *testing.T, from, to transport.Conn) {
		for range 5 {
			var sent, received [][]byte
			for i := range largestFrame {
				sent = append(sent, bytes.Repeat([]byte{byte(i)}, transport.MaxPacket))
				require.NoError(t, from.Send(sent[i]))
			}
			for range sent {
				received = append(received, loopback.Packet(t, to))
			}
			require.Equal(t, sent, received)
		}
	})
}

func TestCloseTellsBothEndsWhy(t *testing.T) {
	why := transport.Closed{Code: transport.SchemaMismatch, Reason: strings.Repeat("Münze ", 72)}
	eachWay(t, everyTransport, func(t *testing.T, from, to transport.Conn) {
		from.Close(why)
		from.Close(transport.Closed{Code: transport.Kicked, Reason: "too late"})
		for _, end := range []transport.Conn{to, from} {
			assert.Equal(t, why, loopback.Reason(t, end))
			assert.Equal(t, &why, end.Send([]byte{1}))
		}
	})
}

func TestCloseReachesAPeerThatIsSending(t *testing.T) {
	eachWay(t, everyTransport, func(t *testing.T, from, to transport.Conn) {
		require.NoError(t, to.Send([]byte{1}))
		from.Close(transport.Closed{Code: transport.Left})
		require.Eventually(t, func() bool { return to.Send([]byte{1}) != nil }, 10*time.Second, 20*time.Microsecond)
		assert.Equal(t, transport.Closed{Code: transport.Left}, loopback.Reason(t, to))
	})
}

func TestALongReasonIsCutBetweenRunes(t *testing.T) {
	eachWay(t, loopback.All, func(t *testing.T, from, to transport.Conn) {
		from.Close(transport.Closed{Code: transport.Kicked, Reason: strings.Repeat("€", 2000)})
		assert.Equal(t, strings.Repeat("€", 512/len("€")), loopback.Reason(t, to).Reason)
	})
}

func TestAServerCanRefuseAtOnce(t *testing.T) {
	full := transport.Closed{Code: transport.Overloaded, Reason: "full"}
	onEach(t, everyTransport, func(t *testing.T, tr loopback.Transport) {
		dial := tr.Listen(t, func(conn transport.Conn) { conn.Close(full) })
		for range 10 {
			conn, err := dial(t.Context())
			if err == nil {
				err = loopback.End(t, conn)
			}
			closed, _ := errors.AsType[*transport.Closed](err)
			require.Equal(t, &full, closed, err)
		}
	})
}

func TestAServerKnowsItsClientsAddress(t *testing.T) {
	onEach(t, loopback.All, func(t *testing.T, tr loopback.Transport) {
		server, _ := tr.Pair(t)
		assert.Equal(t, "127.0.0.1", server.(transport.Addressed).RemoteAddr().String())
	})
}

func TestAnEmptyPacketCannotBeSent(t *testing.T) {
	eachWay(t, everyTransport, func(t *testing.T, from, _ transport.Conn) {
		assert.ErrorContains(t, from.Send(nil), "empty")
	})
}

func TestDialingStopsWithItsContext(t *testing.T) {
	onEach(t, loopback.All, func(t *testing.T, tr loopback.Transport) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := tr.Listen(t, loopback.NewInbox().Accept)(ctx)
		assert.ErrorIs(t, err, context.Canceled)
	})
}

// pour sends numbered packets until it has sent count or the connection ends.
func pour(conn transport.Conn, count int) error {
	for i := range count {
		if err := conn.Send(binary.BigEndian.AppendUint32(nil, uint32(i))); err != nil {
			return err
		}
		if i%largestFrame == 0 {
			time.Sleep(time.Millisecond)
		}
	}
	return nil
}

func TestAPausedClientStaysAndLosesTheOldest(t *testing.T) {
	onEach(t, loopback.All, func(t *testing.T, tr loopback.Transport) {
		const sent = 10_000
		server, client := tr.Pair(t)
		require.NoError(t, pour(server, sent))
		oldest := binary.BigEndian.Uint32(loopback.Packet(t, client))
		assert.Positive(t, oldest)
		require.NoError(t, client.Send([]byte{1}))
		assert.Equal(t, []byte{1}, loopback.Packet(t, server))
	})
}

func TestAFloodEndsItsConnection(t *testing.T) {
	onEach(t, loopback.All, func(t *testing.T, tr loopback.Transport) {
		server, client := tr.Pair(t)
		require.Error(t, pour(client, 500_000))
		assert.Equal(t, transport.OverLimit, loopback.Reason(t, client).Code)
		assert.Equal(t, transport.OverLimit, loopback.Reason(t, server).Code)
	})
}

// A busy machine may lose a datagram that way, but not five in a row.
func TestAClientsLastPacketComesBeforeItsClose(t *testing.T) {
	onEach(t, everyTransport, func(t *testing.T, tr loopback.Transport) {
		var last []byte
		for try := 0; try < 5 && last == nil; try++ {
			server, client := loopback.Lockstep(tr.Pair(t))
			require.NoError(t, client.Send([]byte{1}))
			client.Close(transport.Closed{Code: transport.Left})
			last, _ = server.Receive()
		}
		assert.Equal(t, []byte{1}, last)
	})
}
