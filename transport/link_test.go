package transport_test

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
)

const linkSteps = 4000

type arrival struct{ sentAt, took int }

// crossLink sends one packet to the client in each step, and lists what arrives.
func crossLink(t *testing.T, seed uint64, faults transport.Faults) (arrivals []arrival) {
	link := transport.NewLink(seed, faults)
	server, client := link.ServerEnd(), link.ClientEnd()
	for step := range linkSteps + 100 {
		if step < linkSteps {
			require.NoError(t, server.Send(binary.BigEndian.AppendUint16(nil, uint16(step))))
		}
		for _, packet := range drain(t, client) {
			sentAt := int(binary.BigEndian.Uint16(packet))
			arrivals = append(arrivals, arrival{sentAt, step - sentAt})
		}
		link.Advance()
	}
	return arrivals
}

func drain(t *testing.T, conn transport.Conn) (packets [][]byte) {
	for {
		packet, err := conn.Receive()
		require.NoError(t, err)
		if packet == nil {
			return packets
		}
		packets = append(packets, slices.Clone(packet))
	}
}

func TestLinkFaults(t *testing.T) {
	for name, c := range map[string]struct {
		faults  transport.Faults
		arrive  float64 // packets that arrive for each one sent
		times   []int
		inOrder bool
	}{
		"none":    {transport.Faults{}, 1, []int{0}, true},
		"loss":    {transport.Faults{Loss: 0.3}, 0.7, []int{0}, true},
		"repeat":  {transport.Faults{Repeat: 0.2}, 1.2, []int{0}, true},
		"delay":   {transport.Faults{Delay: 3}, 1, []int{3}, true},
		"jitter":  {transport.Faults{Delay: 3, Jitter: 2}, 1, []int{3, 4, 5}, false},
		"reorder": {transport.Faults{Reorder: 0.1}, 1, []int{0, 1, 2, 3, 4}, false},
	} {
		t.Run(name, func(t *testing.T) {
			arrivals := crossLink(t, 1, c.faults)
			times := map[int]bool{}
			for _, a := range arrivals {
				times[a.took] = true
			}
			assert.InDelta(t, c.arrive, float64(len(arrivals))/linkSteps, 0.025)
			assert.Equal(t, c.times, slices.Sorted(maps.Keys(times)))
			bySending := func(a, b arrival) int { return a.sentAt - b.sentAt }
			assert.Equal(t, c.inOrder, slices.IsSortedFunc(arrivals, bySending))
		})
	}
}

func TestLinkFaultsFollowFromTheSeed(t *testing.T) {
	faults := transport.Faults{Loss: 0.1, Repeat: 0.1, Reorder: 0.1, Delay: 1, Jitter: 2}
	first := crossLink(t, 7, faults)
	assert.Equal(t, first, crossLink(t, 7, faults))
	assert.NotEqual(t, first, crossLink(t, 8, faults))
}

func TestLinkDirectionsHaveTheirOwnFaults(t *testing.T) {
	link := transport.NewLink(1, transport.Faults{})
	link.SetFaults(transport.Faults{Loss: 1}, transport.Faults{})
	require.NoError(t, link.ServerEnd().Send([]byte{1}))
	require.NoError(t, link.ClientEnd().Send([]byte{2}))
	assert.Empty(t, drain(t, link.ClientEnd()))
	assert.Equal(t, [][]byte{{2}}, drain(t, link.ServerEnd()))
}

func TestLinkBoundsWhatNobodyReads(t *testing.T) {
	const sent = 10_000
	server, client := transport.Pipe()
	for range sent {
		require.NoError(t, server.Send([]byte{1}))
	}
	assert.Less(t, len(drain(t, client)), sent)
}

func TestALinkAddsItsFaultsToARealConnection(t *testing.T) {
	onEach(t, everyTransport, func(t *testing.T, tr loopback.Transport) {
		server, socket := loopback.Lockstep(tr.Pair(t))
		link := transport.NewLink(1, transport.Faults{Delay: 2, Repeat: 1})
		client := link.Wrap(socket)
		require.NoError(t, errors.Join(server.Send([]byte{1}), client.Send([]byte{2})))
		for range 2 {
			assert.Empty(t, drain(t, client))
			assert.Empty(t, drain(t, server))
			link.Advance()
		}
		assert.Equal(t, [][]byte{{1}, {1}}, drain(t, client))
		assert.Equal(t, [][]byte{{2}, {2}}, drain(t, server))

		why := transport.Closed{Code: transport.Kicked, Reason: "go"}
		server.Close(why)
		assert.Equal(t, why, loopback.Reason(t, client))
		assert.Equal(t, &why, client.Send([]byte{3}))
	})
}
