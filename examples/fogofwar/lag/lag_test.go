package lag

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
)

func TestAClosingClientWaitsForTheSocket(t *testing.T) {
	conn, err := Dial(t.Context(), loopback.WS.Listen(t, loopback.NewInbox().Accept), 1)
	require.NoError(t, err)
	select {
	case <-conn.Linger():
		require.Fail(t, "it would not wait")
	default:
	}
	conn.Close(transport.Closed{})
	<-conn.Linger()
}
