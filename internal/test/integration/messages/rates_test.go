package messages

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

func TestCommandsPastTheRateWaitTheirTurn(t *testing.T) {
	const perTick, ticks = 32, 200
	for _, faults := range []transport.Faults{perfect, {Delay: 3}} {
		s := newStage(t)
		l, sent := s.join(faults), 0
		for range ticks {
			for l.send(Note{N: sent}) == nil {
				sent++
			}
			s.Step(1)
		}
		require.InDelta(t, burst+perTick*ticks, len(s.handled), 20*perTick)
		require.LessOrEqual(t, len(s.handled), burst+perTick*ticks)
		s.Step(ticks)
		require.Equal(t, upTo(sent), numbers(s.handled))
	}
}

func TestNoRateOfUpdatesGetsAClientThrownOut(t *testing.T) {
	for _, updatesPerTick := range []int{12, 3000} {
		s := newStage(t)
		c, sent := s.Join(perfect), 0
		c.AddSystem(func(*sightline.Sim) {})
		for range 18000 / (updatesPerTick + 30) {
			for range updatesPerTick {
				if sightline.Send(c.Client, Note{N: sent, Text: strings.Repeat("x", 500)}) == nil {
					sent++
				}
				require.NoError(t, c.Update())
			}
			s.Step(1)
		}
		s.Step(100)
		require.Equal(t, upTo(sent), numbers(s.handled))
		require.Empty(t, s.TakeFaults())
	}
}

func TestALinkThatStallsAndCatchesUpIsNoFlood(t *testing.T) {
	const stall = 400
	s := newStage(t)
	l := s.join(perfect)
	count := l.sendAll(16000)
	for tick := range stall {
		l.Link.SetFaults(perfect, transport.Faults{Delay: stall - tick})
		s.Step(1)
	}
	l.Link.SetFaults(perfect, perfect)
	s.Step(200)
	require.Equal(t, upTo(count), numbers(s.handled))
}
