package host_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
)

func admitByName(_ context.Context, name []byte) (sightline.Login, error) {
	return sightline.Login{Identity: string(name), Data: append([]byte("saved "), name...)}, nil
}

func as(name string) sightline.ClientOption { return sightline.Credential([]byte(name)) }

func TestANewLoginTakesOverItsPlayerEvenOnAFullServer(t *testing.T) {
	r := newRig(t, sightline.Admit(admitByName), sightline.MaxConnections(1, 8))
	var loaded []string
	r.OnJoin(func(player sightline.PlayerID, _ string) {
		loaded = append(loaded, string(r.JoinData(player)))
		sightline.Set(r, r.spawn(1), sightline.Owner{Player: player})
	})
	r.OnLeave(func(player sightline.PlayerID) {
		assert.Equal(t, "ada", r.Identity(player))
		assert.Zero(t, r.FindPlayer("ada"))
	})
	first := r.settle(r.over(r.pipe(), as("ada")))
	assert.Nil(t, r.JoinData(first.Player()))
	second := r.settle(r.over(r.pipe(), as("ada")))
	assert.Equal(t, transport.Replaced, r.end(first).Code)
	assert.Equal(t, first.Player(), second.Player())
	assert.Equal(t, second.Player(), r.FindPlayer("ada"))
	assert.Equal(t, []int{1}, second.holds())
	assert.Equal(t, []string{"saved ada"}, loaded)
	assert.Equal(t, []string{"join 1 ada", "disconnect 1 replaced", "resume 1"}, r.story)
	assert.Equal(t, transport.Overloaded, r.end(r.over(r.pipe(), as("bob"), sightline.Resume(first.Token()))).Code, "the old token is dead")

	r.RemovePlayer(second.Player(), "")
	assert.Empty(t, r.Identity(second.Player()))
}

func TestALoginTakesTheSeatThatTheGameKeptForIt(t *testing.T) {
	r := newRig(t, sightline.Admit(admitByName))
	seat := r.AddPlayerAs("ada")
	assert.Equal(t, seat, r.AddPlayerAs("ada"))
	assert.Equal(t, seat, r.settle(r.over(r.pipe(), as("ada"))).Player())
	assert.NotEqual(t, r.settle(r.over(r.pipe(), as(""))).Player(), r.settle(r.over(r.pipe(), as(""))).Player())
	assert.Equal(t, []string{"join 1 ada", "join 2 ", "join 3 "}, r.story)
}

func TestThePlayerSeesOnlyARefusalThatIsMeantForThem(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tr loopback.Transport) {
		r := newRig(t, sightline.Admit(func(_ context.Context, name []byte) (sightline.Login, error) {
			if string(name) == "hoarder" {
				return sightline.Login{Data: make([]byte, 512<<10+1)}, nil
			}
			return sightline.Login{}, fmt.Errorf("row 7: %w", sightline.Refuse("the match is full"))
		}))
		dial := tr.Listen(t, r.Accept)
		assert.Equal(t, transport.Closed{Code: transport.Refused, Reason: "the match is full"}, r.end(r.dial(dial)))
		assert.Empty(t, r.faults)
		assert.Equal(t, "the credential was not accepted", r.end(r.dial(dial, as("hoarder"))).Reason)
		assert.ErrorContains(t, r.faults[0], "the limits are")
	})
}

func TestALoginNeverJoinsWithWhatItLoadedBeforeTheLastLeave(t *testing.T) {
	var saved, calls atomic.Int64
	loading, proceed := make(chan struct{}), make(chan struct{})
	r := newRig(t, sightline.Admit(func(context.Context, []byte) (sightline.Login, error) {
		gold := saved.Load()
		if calls.Add(1) == 2 {
			close(loading)
			<-proceed
		}
		return sightline.Login{Identity: "ada", Data: fmt.Append(nil, gold)}, nil
	}))
	var loaded []string
	r.OnJoin(func(player sightline.PlayerID, _ string) { loaded = append(loaded, string(r.JoinData(player))) })
	r.OnLeave(func(sightline.PlayerID) { saved.Store(100) })
	first := r.settle(r.over(r.pipe()))
	second := r.over(r.pipe())
	r.step(1)
	<-loading
	r.RemovePlayer(first.Player(), "")
	close(proceed)
	r.settle(second)
	assert.Equal(t, []string{"0", "100"}, loaded)
}

// A browser gives a hidden tab no frames and no timers, so its client is not updated. The clock here is synctest's.
func TestAClientThatWasNotUpdatedForTenMinutesComesBack(t *testing.T) {
	for _, when := range []string{"in the game", "in its first handshake", "while it redialed"} {
		t.Run(when, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, sightline.Admit(admitByName), sightline.TickRate(2), sightline.Timeout(10*time.Second), sightline.Grace(30*time.Second))
				old := r.spawn(1)
				var link transport.Conn
				c := r.dial(func(context.Context) (transport.Conn, error) {
					link = r.pipe()
					return link, nil
				}, as("ada"))
				if when != "in its first handshake" {
					r.settle(c)
				}
				if when == "while it redialed" {
					link.Close(broken)
					r.step(1)
				}
				r.stopUpdating(c)
				for range 2 * 600 {
					time.Sleep(time.Second / 2)
					r.step(1)
				}
				require.Empty(t, r.Players())
				r.Despawn(old)
				r.spawn(2)

				r.clients = append(r.clients, c)
				r.until(func() bool { return c.ended != nil || c.Connected() && c.Player() == r.FindPlayer("ada") })
				r.settle(c)
				assert.Equal(t, []int{2}, c.holds())
			})
		})
	}
}

func TestARenewedCredentialIsTheOneThatAStaleTokenFallsBackTo(t *testing.T) {
	r := newRig(t, sightline.Admit(admitByName))
	c := r.settle(r.over(r.pipe(), as("old ticket")))
	r.RemovePlayer(c.Player(), "")
	r.end(c)
	require.Error(t, c.SetCredential(make([]byte, 8<<10+1)))
	require.NoError(t, c.SetCredential([]byte("new ticket")))
	require.NoError(t, c.Reconnect(r.pipe()))
	assert.Equal(t, "new ticket", r.Identity(r.settle(c).Player()))
}
