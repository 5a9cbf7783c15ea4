package host_test

import (
	"context"
	"fmt"
	"net/netip"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
)

type addressed struct {
	transport.Conn
	address netip.Addr
}

func (a addressed) RemoteAddr() netip.Addr { return a.address }

// linkFrom is a link in memory whose server's end has an address, and has been accepted.
func (r *rig) linkFrom(address string, faults transport.Faults) *transport.Link {
	link := transport.NewLink(1, faults)
	r.Accept(addressed{link.ServerEnd(), netip.MustParseAddr(address)})
	return link
}

const places = 16

func TestOneNetworkCannotKeepOthersFromJoining(t *testing.T) {
	for _, saysHello := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) { // it also fails if a call of the hook is left waiting
			r := newRig(t, sightline.MaxConnections(100, places), sightline.Authenticate(func(ctx context.Context, credential []byte) (string, error) {
				if string(credential) != password {
					<-ctx.Done()
				}
				return "", ctx.Err()
			}))
			crowdIn := func() {
				for i := range places - 1 {
					if link := r.linkFrom(fmt.Sprintf("2001:db8:0:%x::1", i), transport.Faults{}); saysHello {
						_, err := sightline.NewClient(sightline.NewWorld(), rigSchema(), link.ClientEnd())
						require.NoError(t, err)
					}
				}
			}
			for range 2 {
				crowdIn()
				r.step(1)
			}
			link := r.linkFrom("192.0.2.1", transport.Faults{Delay: 5})
			player := r.over(link.ClientEnd())
			r.until(func() bool {
				require.NoError(t, player.ended)
				require.LessOrEqual(t, r.Stats().Handshakes, places)
				crowdIn()
				link.Advance()
				return player.Connected()
			})
		})
	}
}

func TestPlayersBehindOneAddressGetEveryPlace(t *testing.T) {
	r := newRig(t, sightline.MaxConnections(100, places))
	for range places {
		r.linkFrom("192.0.2.1", transport.Faults{}) // and never say hello
	}
	r.step(1)
	for range places {
		r.over(r.linkFrom("192.0.2.1", transport.Faults{}).ClientEnd())
	}
	assert.Equal(t, transport.Overloaded, loopback.Reason(t, r.pipe()).Code, "one too many between two ticks")
	r.until(func() bool { return len(r.Players()) == places })
	assert.Zero(t, r.Stats().Handshakes)
}
