package messages

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/client/guest"
	"github.com/sightline/sightline/transport"
)

var partingLinks = map[string]transport.Faults{"perfect": perfect, "slow": {Delay: 20}, "awful": awful}

// onEachLink runs with a clock that costs no time.
func onEachLink(t *testing.T, test func(*testing.T, *stage, *listener)) {
	for name, faults := range partingLinks {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newStage(t)
				l := s.join(faults)
				s.Step(60)
				test(t, s, l)
			})
		})
	}
}

// meanwhile calls step sixty times a second, on a goroutine of its own, while wait runs.
func meanwhile(step, wait func()) {
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			case <-time.After(time.Second / 60):
				step()
			}
		}
	}()
	wait()
	close(stop)
	<-stopped
}

func (l *listener) playToTheEnd(t *testing.T) *transport.Closed {
	for range 300 {
		if why, ended := errors.AsType[*transport.Closed](l.Update()); ended {
			return why
		}
		l.Link.Advance()
	}
	require.FailNow(t, "the connection never ended")
	return nil
}

func (l *listener) sendAll(size int) (count int) {
	for l.send(Note{N: count, Text: strings.Repeat("x", size)}) == nil {
		count++
	}
	return count
}

func TestCloseDeliversAllThatSendAccepted(t *testing.T) {
	for _, size := range []int{0, 16000} {
		onEachLink(t, func(t *testing.T, s *stage, l *listener) {
			count := l.sendAll(size)
			s.Clients = nil
			meanwhile(func() { s.Step(1); l.Link.Advance() }, l.Close)
			for range 60 {
				s.Step(1)
				l.Link.Advance()
			}
			require.Equal(t, upTo(count), numbers(s.handled))
			require.EqualValues(t, 1, s.Stats().Closed[transport.Left])
		})
	}
}

func TestCloseDeliversToAServerThatTicksOnlyAfterwards(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *stage, l *listener) {
		require.NoError(t, l.send(Note{Text: strings.Repeat("x", 10000)}))
		start := time.Now()
		l.Close()
		require.Less(t, time.Since(start), 2*time.Second)
		for range 60 {
			s.Step(1)
			l.Link.Advance()
		}
		require.Len(t, s.handled, 1)
	})
}

func TestCloseDeliversACommandFromBeforeTheHandshake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t)
		c := s.Join(awful)
		require.NoError(t, sightline.Send(c.Client, Note{N: 7}))
		s.Clients = nil
		meanwhile(func() { s.Step(1); c.Link.Advance() }, c.Close)
		require.Equal(t, []int{7}, numbers(s.handled))
	})
}

func TestCloseReportsTheCommandsOfASessionThatHasExpired(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t)
		l := s.join(perfect)
		require.NoError(t, l.send(Note{N: 0}))
		s.Step(5)
		l.Link.ServerEnd().Close(transport.Closed{Code: transport.TimedOut})
		s.Clients = nil
		s.Step(60 * 60)

		guest.Of(l.Client.Client).Tap = nil // the transcript reads the server's clock, which another goroutine will advance
		serverEnd, clientEnd := transport.Pipe()
		require.NoError(t, s.Connect(l.ID, serverEnd))
		require.NoError(t, l.Reconnect(clientEnd))
		require.NoError(t, l.send(Note{N: 1}))
		meanwhile(func() { s.Step(1) }, l.Close)
		require.Equal(t, []int{0}, numbers(s.handled))
		require.ErrorContains(t, errors.Join(s.TakeFaults()...), "may not have its last 1 commands")
		require.EqualValues(t, 1, s.Stats().Closed[transport.Left])
	})
}

func (s *stage) emitLong(t *testing.T, from, to int, recipients sightline.Recipients) {
	for n := from; n < to; n++ {
		require.NoError(t, sightline.Emit(s, Note{N: n, Text: strings.Repeat("x", 1000)}, recipients))
	}
}

func TestShutdownDeliversTheLastTickAndEveryEvent(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *stage, l *listener) {
		winner := s.spawn(1, 5)
		for n := range 40 {
			require.NoError(t, sightline.Emit(s, Note{N: n}, sightline.Involving(winner)))
		}
		s.Step(1)
		s.emitLong(t, 40, 42, sightline.Involving(winner))
		s.spawn(2, 0) // which no system has had the chance to hide
		last := s.Now()
		meanwhile(func() { _ = l.Update(); l.Link.Advance() }, func() { s.Shutdown("the end") })
		require.Equal(t, &transport.Closed{Code: transport.ShuttingDown, Reason: "the end"}, l.playToTheEnd(t))
		require.Equal(t, upTo(42), numbers(l.heard))
		require.NotZero(t, l.find(1))
		require.Zero(t, l.find(2))
		require.Equal(t, last, s.Now())
	})
}

func TestShutdownGivesUpOnADeadLink(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *stage, l *listener) {
		l.Link.SetFaults(dead, dead)
		s.emitLong(t, 0, 1, sightline.ToEveryone())
		s.Step(1)
		start := time.Now()
		s.Shutdown("")
		require.Less(t, time.Since(start), 5*time.Second)
	})
}

func TestARemovedPlayerGetsItsLastEvents(t *testing.T) {
	onEachLink(t, func(t *testing.T, s *stage, l *listener) {
		other := s.join(perfect)
		s.SetTeam(l.ID, 1)
		s.SetTeam(other.ID, 2)
		s.emitLong(t, 0, 40, sightline.ToEveryone())
		s.Step(1)
		s.emitLong(t, 40, 41, sightline.ToPlayers(l.ID))
		s.emitLong(t, 41, 42, sightline.ToTeam(1))
		s.emitLong(t, 98, 99, sightline.ToPlayers(other.ID))
		s.emitLong(t, 98, 99, sightline.ToTeam(2))
		s.RemovePlayer(l.ID, "banned")
		s.emitLong(t, 99, 100, sightline.ToEveryone())
		s.Step(200)
		require.Equal(t, &transport.Closed{Code: transport.Kicked, Reason: "banned"}, l.Ended)
		require.Equal(t, upTo(42), numbers(l.heard))
	})
}

func TestAPlayerRemovedAtItsJoinGetsItsEvents(t *testing.T) {
	s := newStage(t)
	s.OnJoin(func(player sightline.PlayerID, _ string) {
		s.emitLong(t, 0, 1, sightline.ToPlayers(player))
		s.RemovePlayer(player, "full")
	})
	c, heard := s.Join(awful), 0
	sightline.OnEvent(c.Client, func(Note) { heard++ })
	s.Step(100)
	require.Equal(t, 1, heard)
	require.Equal(t, transport.Kicked, c.Ended.Code)
}
