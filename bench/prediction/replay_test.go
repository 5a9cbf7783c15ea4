package prediction

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

const (
	warmTicks  = 256
	timedTicks = 256
)

// A tape has what a real server sent to one client, with a nil after each update's packets. A client is
// deterministic, so another can play the tape with no server in the measurement.
type tape struct {
	transport.Conn // while it records
	packets        [][]byte
	next           int
}

func (t *tape) Receive() ([]byte, error) {
	if t.Conn == nil {
		t.next++
		return t.packets[t.next-1], nil
	}
	packet, err := t.Conn.Receive()
	t.packets = append(t.packets, bytes.Clone(packet))
	return packet, err
}

func (t *tape) Send(packet []byte) error {
	if t.Conn == nil {
		return nil
	}
	return t.Conn.Send(packet)
}

func (t *tape) Close(transport.Closed) {}

// measure makes each op one Update of a client that prepare has set up, with whatever prepare returns to follow it.
// It returns the last client.
func measure(b *testing.B, server *sightline.Server, schema *sightline.Schema, player sightline.PlayerID,
	prepare func(*sightline.Client) (afterUpdate func()), options ...sightline.ClientOption,
) (client *sightline.Client) {
	var after func()
	connect := func(conn transport.Conn) {
		var err error
		client, err = sightline.NewClient(sightline.NewWorld(), schema, conn, options...)
		require.NoError(b, err)
		after = prepare(client)
	}
	update := func() {
		if err := client.Update(); err != nil {
			b.Fatal(err)
		}
		after()
	}
	serverEnd, clientEnd := transport.Pipe()
	require.NoError(b, server.Connect(player, serverEnd))
	recording := &tape{Conn: clientEnd}
	connect(recording)
	for range warmTicks + timedTicks {
		require.NoError(b, server.Tick())
		update()
	}
	want := client.Stats()

	b.ReportAllocs()
	for played := timedTicks; b.Loop(); played++ {
		if played == timedTicks {
			b.StopTimer()
			require.Equal(b, want, client.Stats())
			connect(&tape{packets: recording.packets})
			for range warmTicks {
				update()
			}
			runtime.GC()
			played = 0
			b.StartTimer()
		}
		update()
	}
	return client
}
