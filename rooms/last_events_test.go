package rooms_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/rooms"
	"github.com/sightline/sightline/transport"
)

// tell emits an event to ada, in whichever room she is.
func (r *rig) tell(word string) {
	server := r.Find("ada").Server()
	require.NoError(r.t, sightline.Emit(server, Goodbye{word}, sightline.ToPlayers(server.FindPlayer("ada"))))
}

func (r *rig) move(to *rooms.Room) error {
	from := r.Find("ada")
	return from.Move(from.Server().FindPlayer("ada"), to, nil)
}

// The client comes back only after all three moves.
func TestAClientThatWasAwayHearsEachRoomsLastEvents(t *testing.T) {
	for name, cut := range map[string]func(*transport.Link){
		"the room knows":   func(link *transport.Link) { link.ServerEnd().Close(transport.Closed{Code: transport.TimedOut}) },
		"the link is mute": func(link *transport.Link) { link.SetFaults(transport.Faults{Loss: 1}, transport.Faults{Loss: 1}) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			a, b, c := r.open("a", 1, 0), r.open("b", 2, 0), r.open("c", 3, 0)
			ada := r.reach(r.over(r.pipe(), "ada@a"), "a", 1)
			r.tell("heard")
			r.step(3)
			cut(r.links[0])
			r.step(3)
			for _, to := range []*rooms.Room{b, a, c} {
				r.tell("on to " + to.Name())
				require.NoError(t, r.move(to))
				r.step(2)
			}
			r.tell("in c")
			require.NoError(t, ada.Reconnect(r.pipe()))
			ada.ended = nil
			r.reach(ada, "c", 3)
			assert.Equal(t, []string{"heard", "on to b", "on to a", "on to c", "in c"}, ada.goodbyes)
		})
	}
}

func TestEventsComeOnceAndInOrderThroughRandomMovesAndBreaks(t *testing.T) {
	type Added struct{ N int }
	for seed := uint64(700); seed < 720; seed++ {
		r, random := newRig(t), rand.New(rand.NewPCG(seed, 0))
		all := []*rooms.Room{r.open("a", 1, 0), r.open("b", 1, 0)}
		sightline.RegisterEvent[Added](r.schema)
		all = append(all, r.open("c", 1, 0, sightline.AdmitOlderClients()))
		faults := transport.Faults{Loss: 0.1 * float64(seed%4), Repeat: 0.2, Reorder: 0.3, Delay: int(seed % 3)}
		ada := r.reach(r.over(r.link(seed, faults), "ada@a"), "a", 1)
		var emitted []string
		for range 150 {
			switch link, to := r.links[len(r.links)-1], all[random.IntN(len(all))]; random.IntN(12) {
			case 0:
				link.ServerEnd().Close(transport.Closed{Code: transport.TimedOut})
			case 1:
				link.SetFaults(transport.Faults{Loss: 1}, transport.Faults{Loss: float64(random.IntN(2))})
			case 2, 3:
				require.NoError(t, ada.Reconnect(r.link(random.Uint64(), faults)))
			case 4, 5:
				if to != r.Find("ada") {
					require.NoError(t, r.move(to))
				}
			default:
				emitted = append(emitted, fmt.Sprint(len(emitted)))
				r.tell(emitted[len(emitted)-1])
			}
			r.step(1 + random.IntN(3))
		}
		require.NoError(t, ada.Reconnect(r.pipe()))
		r.step(200)
		require.Equal(t, emitted, ada.goodbyes, "seed %d", seed)
	}
}

func TestAPlayerWhoIsPassedOnAndKickedHearsAllOfIt(t *testing.T) {
	r := newRig(t)
	r.open("a", 1, 0)
	b, c := r.open("b", 1, 0), r.open("c", 1, 0)
	b.Server().OnJoin(func(player sightline.PlayerID, _ string) {
		assert.NoError(t, sightline.Emit(b.Server(), Goodbye{"b"}, sightline.ToPlayers(player)))
		assert.NoError(t, b.Move(player, c, nil))
	})
	c.Server().OnJoin(func(player sightline.PlayerID, _ string) {
		assert.NoError(t, sightline.Emit(c.Server(), Goodbye{"c"}, sightline.ToPlayers(player)))
		c.Server().RemovePlayer(player, "you are banned here")
	})
	ada := r.reach(r.over(r.link(1, transport.Faults{Loss: 0.2, Delay: 2}), "ada@a"), "a", 1)
	require.NoError(t, sightline.Send(ada.Client, Travel{"b"}))
	assert.Equal(t, transport.Closed{Code: transport.Kicked, Reason: "you are banned here"}, r.end(ada))
	assert.Equal(t, []string{"a", "b", "c"}, ada.goodbyes)
}

func TestOnlySoManyRoomsEventsWaitForAClient(t *testing.T) {
	r := newRig(t)
	both := []*rooms.Room{r.open("a", 1, 0), r.open("b", 1, 0)}
	ada := r.reach(r.over(r.pipe(), "ada@a"), "a", 1)
	r.links[0].ServerEnd().Close(transport.Closed{Code: transport.TimedOut})
	for i := range 64 {
		r.step(1)
		r.tell("goodbye")
		require.NoError(t, r.move(both[(i+1)%2]))
	}
	r.step(1)
	require.ErrorContains(t, r.move(both[1]), "64 rooms")
	require.NoError(t, ada.Reconnect(r.pipe()))
	ada.ended = nil
	r.reach(ada, "a", 1)
	assert.Len(t, ada.goodbyes, 64)
	assert.NoError(t, r.move(both[1]))
}
