package session_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
)

// FuzzFarewell gives each end one stray packet. A message still arrives whole, or is refused.
func FuzzFarewell(f *testing.F) {
	f.Add([]byte("x"), uint16(3000), []byte{0, 3, 1})
	f.Add([]byte{}, uint16(0), []byte{byte(wire.FarewellAck), 0, 0, 0xff})
	f.Fuzz(func(t *testing.T, pattern []byte, repeats uint16, stray []byte) {
		const limit = 1 << 16
		message := bytes.Repeat(pattern[:min(len(pattern), 1)], int(repeats))
		var spoilt, inbox session.FarewellInbox
		if spoilt.Add(stray, limit) == nil {
			require.LessOrEqual(t, len(spoilt.Ack(0)), wire.PartSize)
		}
		session.NewFarewell(message, 0).Read(stray)

		for farewell := session.NewFarewell(message, 0); !farewell.Delivered(); farewell.Read(inbox.Ack(0)) {
			require.False(t, farewell.Hopeless())
			farewell.Step(func(packet []byte) {
				_, payload, err := wire.ParsePacket(packet, 0)
				require.NoError(t, err)
				require.NoError(t, inbox.Add(payload, limit))
			})
		}
		got, whole := inbox.Message()
		require.True(t, whole && bytes.Equal(message, got))
	})
}
