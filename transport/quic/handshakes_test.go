//go:build !js

package quic

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachNetworkLeavesPlacesForTheOthers(t *testing.T) {
	h := newHandshakes(0)
	takeAll := func(network string) (taken int) {
		for h.take(netip.MustParsePrefix(network)) {
			taken++
		}
		return taken
	}
	assert.Equal(t, 512, takeAll("192.0.2.1/32"))
	assert.Equal(t, 256, takeAll("192.0.2.2/32"))
	for range 512 {
		h.release(netip.MustParsePrefix("192.0.2.1/32"))
	}
	assert.Len(t, h.byNetwork, 1)
	assert.Equal(t, 384, takeAll("2001:db8::/48"))
}
