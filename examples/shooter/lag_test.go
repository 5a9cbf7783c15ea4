package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
)

func TestAStoppingHubWaitsForALaggedConnection(t *testing.T) {
	socket, _ := loopback.WS.Pair(t)
	require.Equal(t, transport.Linger(socket), transport.Linger(addLag(socket, 100*time.Millisecond, 0)))
}
