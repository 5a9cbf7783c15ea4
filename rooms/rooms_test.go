package rooms_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/rooms"
	"github.com/sightline/sightline/transport"
)

func TestOneListenerServesEveryRoom(t *testing.T) {
	for _, tr := range []loopback.Transport{loopback.WS, loopback.QUIC, loopback.WebTransport} {
		t.Run(tr.Name, func(t *testing.T) {
			loopback.ForbidLeaks(t)
			r := newRig(t)
			dial := tr.Listen(t, r.Accept)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			stopped := make(chan struct{})
			go func() {
				defer close(stopped)
				r.Run(ctx)
			}()
			r.running = true
			join := func(credential string) *client {
				return r.keep(sightline.Dial(sightline.NewWorld(), rigSchema(), dial, sightline.Credential([]byte(credential))))
			}
			r.open("a", 1, 0, sightline.TickRate(200))
			match := r.open("b", 2, 0, sightline.TickRate(100))
			ada, bob := r.reach(join("ada@a"), "a", 1), r.reach(join("bob@b"), "b", 2)
			assert.Equal(t, transport.Closed{Code: transport.Refused, Reason: "the room is not open"}, r.end(join("eve@z")))
			r.travel(ada, "b", 2)
			assert.Equal(t, 100, ada.TickRate())
			r.travel(ada, "a", 1)

			match.Close("the match is over")
			assert.Equal(t, transport.Closed{Code: transport.ShuttingDown, Reason: "the match is over"}, r.end(bob))
			<-match.Done()
			stop()
			assert.Equal(t, transport.ShuttingDown, r.end(ada).Code)
			<-stopped
			assert.Empty(t, r.Rooms())
			assert.Nil(t, r.Find("ada"))
		})
	}
}

func TestAPlayerMovesOnOneConnectionHoweverBadItIs(t *testing.T) {
	for seed := range uint64(12) {
		r := newRig(t)
		signs := map[string]int{"a": 3, "b": 600}
		r.open("a", signs["a"], 500)
		r.open("b", signs["b"], 0)
		faults := transport.Faults{Loss: 0.1 * float64(seed%4), Repeat: 0.3, Reorder: 0.4, Delay: int(seed % 3)}
		c := r.reach(r.over(r.link(seed, faults), "ada@a"), "a", 3)
		for _, room := range []string{"b", "a", "b", "a"} {
			r.travel(c, room, signs[room])
			require.Equal(t, room, r.Find("ada").Name())
		}
		require.Equal(t, []string{"a", "b", "a", "b"}, c.goodbyes, "each room's last event comes once")
		trip := []string{"ada left a", "ada joined b from a", "ada left b", "ada joined a from b"}
		require.Equal(t, slices.Concat([]string{"ada joined a from login"}, trip, trip), r.told())
		r.Room("a").Server().RemovePlayer(c.Player(), "") // or the shutdown would wait for a link that nobody advances
	}
}

func TestAClientIsToldHowManyCommandsCameTooLateForItsRoom(t *testing.T) {
	r := newRig(t)
	r.open("a", 1, 0)
	r.open("b", 2, 0)
	var faults []string
	c := r.reach(r.keep(sightline.NewClient(sightline.NewWorld(), rigSchema(), r.pipe(), sightline.Credential([]byte("ada@a")),
		sightline.OnFault(func(fault error) { faults = append(faults, fault.Error()) }))), "a", 1)
	for _, room := range []string{"closed", "b", "a"} { // they reach the room in one packet
		require.NoError(t, sightline.Send(c.Client, Travel{room}))
	}
	r.travel(c, "b", 2)
	require.Len(t, faults, 1)
	assert.Contains(t, faults[0], "the last 2 commands were not handled")
	r.travel(c, "a", 1)
	assert.Len(t, faults, 1)
}

func TestACommandSentDuringAMoveIsNotHandledByTheNextRoom(t *testing.T) {
	r := newRig(t)
	a, b := r.open("a", 1, 0), r.open("b", 2, 0)
	tooLate := 0
	c := r.reach(r.keep(sightline.NewClient(sightline.NewWorld(), rigSchema(), r.link(0, transport.Faults{Delay: 3}),
		sightline.Credential([]byte("ada@a")), sightline.OnFault(func(fault error) {
			var count int
			_, err := fmt.Sscanf(fault.Error(), "the player moved to another room, and the last %d commands", &count)
			require.NoError(t, err, fault)
			tooLate += count
		}))), "a", 1)
	require.NoError(t, a.Move(c.Player(), b, nil))
	sent := 0
	for ; c.Room() == "a"; sent++ {
		require.NoError(t, sightline.Send(c.Client, Travel{"a"}))
		r.step(1)
	}
	r.step(20)
	assert.Equal(t, "b", r.Find("ada").Name())
	assert.Equal(t, sent, tooLate)
}

func TestAClientMovesBetweenRoomsOfTwoBuilds(t *testing.T) {
	type Added struct{ N int }
	r := newRig(t)
	r.open("a", 1, 0)
	sightline.Replicate[Added](r.schema)
	sightline.RegisterEvent[Added](r.schema)
	sightline.RegisterCommand[Added](r.schema)
	r.open("b", 2, 0, sightline.AdmitOlderClients())
	c := r.reach(r.over(r.link(3, transport.Faults{Loss: 0.2, Repeat: 0.3, Reorder: 0.3}), "ada@b"), "b", 2)
	r.travel(c, "a", 1)
	r.travel(c, "b", 2)
	assert.Equal(t, []string{"b", "a"}, c.goodbyes)
	r.Room("b").Server().RemovePlayer(c.Player(), "")
}

func TestARoomMayPassAPlayerOnAsTheyJoin(t *testing.T) {
	r := newRig(t)
	a, b, c := r.open("a", 1, 0), r.open("b", 1, 0), r.open("c", 1, 0)
	for from, to := range map[*rooms.Room]*rooms.Room{a: b, b: c} {
		from.Server().OnJoin(func(player sightline.PlayerID, _ string) { assert.NoError(t, from.Move(player, to, nil)) })
	}
	r.reach(r.over(r.link(1, transport.Faults{Loss: 0.2, Delay: 2}), "@a"), "c", 1)
	assert.Equal(t, []string{"joined a from login", "left a", "joined b from", "left b", "joined c from"}, r.told())
	c.Server().RemovePlayer(c.Server().Players()[0], "")
}

func TestAClientFindsAPlayerWhoWasMovedWhileItWasAway(t *testing.T) {
	r := newRig(t)
	a, b := r.open("a", 1, 0), r.open("b", 2, 50)
	conn := r.pipe()
	c := r.reach(r.over(conn, "@a"), "a", 1) // with no identity, only its token can find the player
	conn.Close(transport.Closed{Code: transport.TimedOut})
	require.NoError(t, a.Move(c.Player(), b, []byte("a")))
	r.until(func() bool { return len(r.told()) == 3 })
	require.NoError(t, c.Reconnect(r.pipe()))
	c.ended = nil
	r.reach(c, "b", 2)
	assert.Equal(t, []string{"joined a from login", "left a", "joined b from a"}, r.told())
}

func TestAMovedPlayerWhoNeverComesStillJoinsAndLeaves(t *testing.T) {
	for name, end := range map[string]func(*rooms.Room){"the grace ends": func(*rooms.Room) {}, "the room closes": func(b *rooms.Room) { b.Close("") }} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			a, b := r.open("a", 1, 0), r.open("b", 1, 0, sightline.Grace(time.Second), sightline.TickRate(5))
			c := r.reach(r.over(r.pipe(), "ada@a"), "a", 1)
			r.clients = nil
			require.NoError(t, a.Move(c.Player(), b, []byte("a")))
			end(b)
			r.until(func() bool { return r.Find("ada") == nil })
			assert.Equal(t, []string{"ada joined a from login", "ada left a", "ada joined b from a", "ada left b"}, r.told())
		})
	}
}

func TestALoginGoesToTheRoomThatHasItsPlayer(t *testing.T) {
	r := newRig(t)
	r.open("a", 1, 0)
	r.open("b", 2, 0)
	first := r.reach(r.over(r.pipe(), "ada@a"), "a", 1)
	r.travel(first, "b", 2)
	second := r.reach(r.over(r.pipe(), "ada@a"), "b", 2)
	assert.Equal(t, first.Player(), second.Player())
	assert.Equal(t, transport.Replaced, r.end(first).Code)

	one, other := r.over(r.pipe(), "bob@a"), r.over(r.pipe(), "bob@b")
	r.until(func() bool { return one.ended != nil && other.Connected() || other.ended != nil && one.Connected() })
	room := r.Find("bob").Name()
	assert.Equal(t, []string{"ada resumed in b", "bob joined " + room + " from login", "bob resumed in " + room}, r.told()[3:])
}

func TestAMoveThatCannotBeMadeLeavesThePlayerWhereTheyAre(t *testing.T) {
	r := newRig(t)
	a, b, closed := r.open("a", 1, 0), r.open("b", 1, 0), r.open("c", 1, 0)
	c := r.reach(r.over(r.pipe(), "ada@a"), "a", 1)
	closed.Close("")
	assert.ErrorIs(t, a.Move(c.Player(), closed, nil), rooms.ErrClosed)
	assert.ErrorIs(t, a.Move(c.Player(), r.Room("c"), nil), rooms.ErrClosed)
	stopped := r.open("stopped", 1, 0)
	stopped.Server().Shutdown("")
	assert.ErrorIs(t, a.Move(c.Player(), stopped, nil), rooms.ErrClosed)
	assert.ErrorContains(t, a.Move(c.Player(), a, nil), "another room")
	assert.ErrorContains(t, a.Move(99, b, nil), "not in this room")
	assert.ErrorContains(t, a.Move(c.Player(), b, make([]byte, 1<<20)), "the limits are")
	assert.Equal(t, []string{"ada joined a from login"}, r.told())

	_, err := r.Open("a", b.Server())
	assert.ErrorContains(t, err, "of that name")
	_, err = r.Open("d", b.Server())
	assert.ErrorContains(t, err, "opened before")
	r.open("c", 2, 0)
	r.travel(c, "c", 2)
}

func TestAPanicEndsOnlyItsOwnRoom(t *testing.T) {
	r := newRig(t)
	var cause error
	r.OnEnd(func(room *rooms.Room, err error) {
		if room.Name() == "a" {
			cause = err
		}
	})
	a := r.open("a", 1, 0, sightline.OnFault(func(error) {}))
	r.open("b", 1, 0)
	r.open("c", 2, 0)
	ada, bob := r.reach(r.over(r.pipe(), "ada@a"), "a", 1), r.reach(r.over(r.pipe(), "bob@b"), "b", 1)
	a.Server().OnLeave(func(sightline.PlayerID) { panic("another bug") })
	a.Server().AddSystem(func(sim *sightline.Sim) {
		for range sightline.All[Sign](sim) {
			panic("a secret bug")
		}
	})
	assert.Equal(t, transport.Closed{Code: transport.ShuttingDown, Reason: "the room has failed"}, r.end(ada))
	<-a.Done()
	var thrown *sightline.PanicError
	require.ErrorAs(t, cause, &thrown)
	assert.Equal(t, "a secret bug", thrown.Value)
	assert.Contains(t, r.told(), "ada left a")
	r.travel(bob, "c", 2)
	r.reach(r.over(r.pipe(), "ada@b"), "b", 1)
}

func TestASlowRoomHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	stuck, release := make(chan struct{}), make(chan struct{})
	r.open("a", 1, 0).Server().Do(func() {
		close(stuck)
		<-release
	})
	go r.Run(t.Context())
	r.running = true
	defer close(release)
	<-stuck
	r.open("b", 1, 0, sightline.TickRate(200))
	r.reach(r.over(r.pipe(), "bob@b"), "b", 1)
}

func TestAMovedPlayerHearsWhatWasEmittedBeforeTheirClientCame(t *testing.T) {
	for seed := range uint64(4) {
		r := newRig(t)
		r.open("a", 1, 0)
		b := r.open("b", 2, 0).Server()
		b.OnJoin(func(player sightline.PlayerID, _ string) {
			assert.NoError(t, sightline.Emit(b, Goodbye{"b, on joining"}, sightline.ToPlayers(player)))
		})
		c := r.reach(r.over(r.link(seed, transport.Faults{Loss: 0.1 * float64(seed), Delay: int(seed)}), "ada@a"), "a", 1)
		r.travel(c, "b", 2)
		r.travel(c, "a", 1)
		assert.Equal(t, []string{"a", "b, on joining", "b"}, c.goodbyes)
		r.Room("a").Server().RemovePlayer(c.Player(), "")
	}
}

func TestAPlayerWhoIsKickedAsTheyArriveIsToldWhy(t *testing.T) {
	for _, lastWords := range [][]string{nil, {"b"}} {
		r := newRig(t)
		r.open("a", 1, 0)
		b := r.open("b", 2, 0).Server()
		b.OnJoin(func(player sightline.PlayerID, _ string) {
			for _, word := range lastWords {
				assert.NoError(t, sightline.Emit(b, Goodbye{word}, sightline.ToPlayers(player)))
			}
			b.RemovePlayer(player, "you are banned here")
		})
		c := r.reach(r.over(r.link(1, transport.Faults{Loss: 0.2, Delay: 2}), "ada@a"), "a", 1)
		require.NoError(t, sightline.Send(c.Client, Travel{"b"}))
		assert.Equal(t, transport.Closed{Code: transport.Kicked, Reason: "you are banned here"}, r.end(c))
		assert.Equal(t, append([]string{"a"}, lastWords...), c.goodbyes)
		assert.Equal(t, []string{"ada joined a from login", "ada left a", "ada joined b from a", "ada left b"}, r.told())
	}
}

func TestAClientWhoseLinkBrokeBeforeItsFirstFrameStillHearsWhatWasEmitted(t *testing.T) {
	r := newRig(t)
	a := r.open("a", 1, 0).Server()
	link := transport.NewLink(0, transport.Faults{})
	link.SetFaults(transport.Faults{Loss: 1}, transport.Faults{})
	a.OnJoin(func(player sightline.PlayerID, _ string) {
		assert.NoError(t, sightline.Emit(a, Goodbye{"a, on joining"}, sightline.ToPlayers(player)))
	})
	r.Accept(link.ServerEnd())
	c := r.over(link.ClientEnd(), "ada@a")
	r.until(func() bool { return len(r.told()) == 1 })
	require.NoError(t, c.Reconnect(r.pipe()))
	r.reach(c, "a", 1)
	assert.Equal(t, []string{"ada joined a from login", "ada resumed in a"}, r.told())
	assert.Equal(t, []string{"a, on joining"}, c.goodbyes)
}
