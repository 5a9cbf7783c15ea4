package host_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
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

func TestAClientResumesByItselfOverEachTransportInTurn(t *testing.T) {
	loopback.ForbidLeaks(t)
	r, inbox := newRig(t), loopback.NewInbox()
	var dialers []transport.Dialer
	for _, tr := range loopback.All {
		dialers = append(dialers, tr.Listen(t, inbox.Accept))
	}
	var attempts atomic.Int64
	c := r.dial(func(ctx context.Context) (transport.Conn, error) { return dialers[attempts.Add(1)-1](ctx) })
	conn := inbox.Next(t)
	r.Accept(conn)
	pawn, hidden, passing := r.spawn(1), r.spawn(2), r.spawn(10)
	r.OnJoin(func(id sightline.PlayerID, _ string) {
		sightline.Set(r, pawn, sightline.Owner{Player: id})
		r.HideFrom(id, hidden)
	})
	r.settle(c)

	for round := 1; round < len(dialers); round++ {
		token := c.Token()
		r.story, c.story = nil, nil
		conn.Close(broken)
		r.Despawn(passing)
		passing = r.spawn(10 + round)
		sightline.Set(r, pawn, Purse{float64(round)})
		r.until(func() bool { return len(inbox) > 0 })
		conn = inbox.Next(t)
		r.Accept(conn)
		r.settle(c)

		assert.Equal(t, []string{"disconnect 1 timed out", "resume 1"}, r.story)
		assert.Equal(t, []string{"disconnect", "connect", fmt.Sprint("spawn ", 10+round), fmt.Sprint("remove ", 9+round)}, c.story)
		assert.Equal(t, []int{1, 10 + round}, c.holds())
		assert.NotEqual(t, token, c.Token())
		var purses []Purse
		for _, purse := range sightline.All[Purse](c) {
			purses = append(purses, *purse)
		}
		assert.Equal(t, []Purse{{float64(round)}}, purses)
	}
}

func TestAResumeShutsTheOldConnectionOut(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tr loopback.Transport) {
		r := newRig(t)
		r.spawn(1)
		old := r.settle(r.dial(tr.Listen(t, r.Accept)))
		heir := r.settle(r.over(r.pipe(), sightline.Credential(nil), sightline.Resume(old.Token())))
		assert.Equal(t, transport.Replaced, r.end(old).Code)
		assert.Equal(t, old.Player(), heir.Player())
		assert.Equal(t, []int{1}, heir.holds())
		assert.Equal(t, []string{"join 1 ada", "disconnect 1 replaced", "resume 1"}, r.story)
	})
}

func TestATokenLastsUntilTheClientHasItsSuccessor(t *testing.T) {
	r := newRig(t)
	c := r.settle(r.over(r.pipe()))
	for range 3 {
		deaf := transport.NewLink(1, transport.Faults{})
		deaf.SetFaults(transport.Faults{Loss: 1}, transport.Faults{})
		r.Accept(deaf.ServerEnd())
		require.NoError(t, c.Reconnect(deaf.ClientEnd()))
		r.step(3)
	}
	require.NoError(t, c.Reconnect(r.pipe()))
	r.settle(c)
	assert.EqualValues(t, 4, r.Stats().Resumes)
	assert.Equal(t, []sightline.PlayerID{1}, r.Players())
}

func TestTheGraceIsThirtySeconds(t *testing.T) {
	const graceTicks = 30 * 10
	for away, resumes := range map[int]bool{graceTicks: true, graceTicks + 2: false} {
		server, err := sightline.NewServer(sightline.NewWorld(), rigSchema(), sightline.TickRate(10), sightline.OnFault(func(error) {}),
			sightline.Authenticate(checkPassword), sightline.Timeout(0))
		require.NoError(t, err)
		r := &rig{Server: server, t: t}
		added, clientEnd := r.AddPlayer(), r.pipe()
		c := r.settle(r.over(clientEnd))
		clientEnd.Close(broken)
		r.step(away)
		require.NoError(t, c.Reconnect(r.pipe()))
		r.step(2)
		assert.Equal(t, resumes, c.Connected())
		assert.Equal(t, resumes, slices.Contains(r.Players(), c.Player()))
		assert.Contains(t, r.Players(), added)
	}
}

func TestAPlayerWhomTheGameAddedOutlivesItsSession(t *testing.T) {
	r := newRig(t, sightline.Grace(time.Second))
	r.spawn(1)
	gone, id := r.spawn(2), r.AddPlayer()
	serverEnd, clientEnd := transport.Pipe()
	require.NoError(t, r.Connect(id, serverEnd))
	c := r.settle(r.over(clientEnd, sightline.Credential(nil)))
	clientEnd.Close(broken)
	r.step(100)
	r.Despawn(gone)

	serverEnd, clientEnd = transport.Pipe()
	require.NoError(t, errors.Join(r.Connect(id, serverEnd), c.Reconnect(clientEnd)))
	assert.Equal(t, []int{1}, r.settle(c).holds())
	assert.Equal(t, []string{"join 1 ", "disconnect 1 timed out", "resume 1"}, r.story)
}

func TestAClientBacksOffAndGivesUpAfterTheGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, attempts := newRig(t), make(chan time.Time, 100)
		conn, down := r.pipe(), errors.New("the network is down")
		var first atomic.Bool
		c := r.settle(r.dial(func(context.Context) (transport.Conn, error) {
			if first.CompareAndSwap(false, true) {
				return conn, nil
			}
			attempts <- time.Now()
			return nil, down
		}, sightline.Grace(15*time.Second)))
		conn.Close(broken)
		lostAt := time.Now()
		for ; c.ended == nil; time.Sleep(10 * time.Millisecond) {
			c.ended = c.Update()
		}
		assert.ErrorIs(t, c.ended, down)
		assert.InDelta(t, 16, time.Since(lostAt).Seconds(), 1.1)

		last := <-attempts
		assert.Less(t, last.Sub(lostAt), 20*time.Millisecond, "the first attempt does not wait")
		for longest := 100 * time.Millisecond; len(attempts) > 0; longest = min(2*longest, 2*time.Second) {
			next := <-attempts
			assert.GreaterOrEqual(t, next.Sub(last), longest/2)
			assert.LessOrEqual(t, next.Sub(last), longest+20*time.Millisecond)
			last = next
		}
	})
}

func TestAClientLeavesASilentLinkForAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, links := newRig(t), make(chan *transport.Link, 10)
		c := r.settle(r.dial(func(context.Context) (transport.Conn, error) {
			link := transport.NewLink(1, transport.Faults{})
			r.Accept(link.ServerEnd())
			links <- link
			return link.ClientEnd(), nil
		}, sightline.Timeout(time.Second)))
		(<-links).SetFaults(transport.Faults{Loss: 1}, transport.Faults{Loss: 1})
		cutAt := time.Now()
		r.spawn(1)
		r.until(func() bool { return len(c.holds()) == 1 })
		assert.InDelta(t, 1, time.Since(cutAt).Seconds(), 0.05)
		assert.Equal(t, []string{"connect", "disconnect", "connect", "spawn 1"}, c.story)
	})
}

func TestAFirstDialThatFailsIsNotRepeated(t *testing.T) {
	r, down := newRig(t), errors.New("the network is down")
	c := r.dial(func(context.Context) (transport.Conn, error) { return nil, down })
	r.until(func() bool { return c.ended != nil })
	assert.ErrorIs(t, c.ended, down)
}

func TestCommandsAndStateOutlastResumesOnBadLinks(t *testing.T) {
	for seed := range uint64(20) {
		random, r := rand.New(rand.NewPCG(seed, 0)), newRig(t)
		c := r.settle(r.over(r.pipe()))
		var said, heard []string
		sightline.OnCommand(r.Server, func(_ sightline.PlayerID, chat Chat) { heard = append(heard, chat.Text) })
		var entities []sightline.Entity
		var numbers []int
		link := transport.NewLink(0, transport.Faults{})
		for tick := range 200 {
			if random.IntN(8) == 0 {
				link = transport.NewLink(random.Uint64(), transport.Faults{Loss: 0.3, Repeat: 0.1, Reorder: 0.2, Delay: random.IntN(3)})
				r.Accept(link.ServerEnd())
				require.NoError(t, c.Reconnect(link.ClientEnd()))
			}
			if entities, numbers = append(entities, r.spawn(tick)), append(numbers, tick); tick%3 != 0 {
				at := random.IntN(len(entities))
				r.Despawn(entities[at])
				entities, numbers = slices.Delete(entities, at, at+1), slices.Delete(numbers, at, at+1)
			}
			said = append(said, strconv.Itoa(tick))
			require.NoError(t, sightline.Send(c.Client, Chat{said[tick]}), "seed %d", seed)
			r.step(1)
			link.Advance()
		}
		require.NoError(t, c.Reconnect(r.pipe()))
		r.step(10)
		require.Equal(t, said, heard, "seed %d", seed)
		require.Equal(t, numbers, c.holds(), "seed %d", seed)
	}
}
