package lobby_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/shooter/game"
	"github.com/sightline/sightline/examples/shooter/lobby"
	"github.com/sightline/sightline/rooms"
	"github.com/sightline/sightline/transport"
)

type rig struct {
	t       *testing.T
	hub     *rooms.Hub
	clients []*sightline.Client
}

func newRig(t *testing.T) *rig {
	hub, err := lobby.New(1)
	require.NoError(t, err)
	r := &rig{t: t, hub: hub}
	t.Cleanup(func() {
		for _, c := range r.clients {
			c.Close()
		}
		hub.Shutdown("the test is over")
	})
	return r
}

func (r *rig) connect(name string) *sightline.Client {
	serverEnd, clientEnd := transport.Pipe()
	r.hub.Accept(serverEnd)
	client, err := sightline.NewClient(sightline.NewWorld(), game.Schema(), clientEnd, sightline.Credential([]byte(name)))
	require.NoError(r.t, err)
	return client
}

func (r *rig) enter(name string) *sightline.Client {
	client := r.connect(name)
	r.clients = append(r.clients, client)
	r.until(func() bool { return client.Room() == "lobby" })
	return client
}

func (r *rig) until(done func() bool) {
	r.t.Helper()
	for start := time.Now(); !done(); time.Sleep(100 * time.Microsecond) { // the hook has a goroutine of its own
		require.Less(r.t, time.Since(start), 10*time.Second)
		r.hub.Tick()
		for _, c := range r.clients {
			require.NoError(r.t, c.Update())
		}
	}
}

func (r *rig) untilListed(c *sightline.Client, want ...game.Listing) {
	r.t.Helper()
	r.until(func() bool {
		for _, list := range sightline.StoreOf[game.Lobby](c).All() {
			return assert.ObjectsAreEqual(want, list.Matches)
		}
		return false
	})
}

func TestAMatchIsListedWhileSomeoneIsInIt(t *testing.T) {
	r := newRig(t)
	ada, watcher := r.enter("Ada"), r.enter("Ada")
	require.NoError(t, sightline.Send(ada, game.Join{Match: "no such match"}))
	require.NoError(t, sightline.Send(ada, game.Join{Match: "Match 1"}))
	r.untilListed(watcher, game.Listing{Name: "Match 1", People: 1, Seats: 8}, game.Listing{Name: "Match 2", Seats: 8})
	r.until(func() bool { return ada.Room() == "Match 1" && ada.Alive(ada.Pawn(ada.Player())) })

	require.NoError(t, sightline.Send(ada, game.Leave{}))
	r.untilListed(ada, game.Listing{Name: "Match 2", Seats: 8})
	assert.Nil(t, r.hub.Room("Match 1"))
}

func TestAFullMatchTakesNobodyMore(t *testing.T) {
	r := newRig(t)
	for range 9 {
		r.enter("Bob")
	}
	for _, c := range r.clients {
		require.NoError(t, sightline.Send(c, game.Join{Match: "Match 1"}))
	}
	r.untilListed(r.clients[8], game.Listing{Name: "Match 1", People: 8, Seats: 8}, game.Listing{Name: "Match 2", Seats: 8})
}

func TestABadNameIsRefusedWithTheReason(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{" ", strings.Repeat("x", 17), "a\nb", "\xff"} {
		client := r.connect(name)
		var err error
		r.until(func() bool {
			err = client.Update()
			return err != nil
		})
		assert.ErrorContains(t, err, "a name has 1 to 16 printable characters")
	}
}
