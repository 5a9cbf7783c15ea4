package quic

import (
	"errors"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

func FuzzCloseCode(f *testing.F) {
	for _, code := range []uint64{0, firstCode - 1, firstCode, firstCode + 255, firstCode + 256, firstCode + 1<<32} {
		f.Add(code, "bye\n\xff")
	}
	f.Fuzz(func(t *testing.T, code uint64, reason string) {
		err := peerClosed(code, reason)
		require.NotContains(t, err.Error(), "\n")
		if why, ours := errors.AsType[*transport.Closed](err); ours {
			require.Equal(t, code, uint64(wireCode(why.Code)))
			require.True(t, utf8.ValidString(why.Reason))
			require.LessOrEqual(t, len(why.Reason), pump.MaxReason)
		}
	})
}
