package messages

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

// burst is the most commands that may wait for an ack.
const burst = 2000

func (l *listener) send(note Note) error { return sightline.Send(l.Client.Client, note) }

func TestCommandsArriveOnceAndInOrder(t *testing.T) {
	s := newStage(t)
	l := s.join(awful)
	for n := range 400 {
		require.NoError(t, l.send(Note{N: n, Text: strings.Repeat("x", n%100/99*16_000)}))
		s.Step(n % 2)
	}
	s.Step(200)
	require.Equal(t, upTo(400), numbers(s.handled))
	require.Len(t, s.handled[399].Text, 16_000)
}

func TestACommandMayBeSentBeforeTheFirstFrame(t *testing.T) {
	s := newStage(t)
	require.NoError(t, sightline.Send(s.Join(awful).Client, Note{N: 7}))
	s.Step(60)
	require.Equal(t, []int{7}, numbers(s.handled))
}

// resolves has a client that hears nothing more name what it still holds, so that the server handles the command
// so many ticks after the commit that follows change.
func resolves(t *testing.T, ticks int, change func(s *stage, player sightline.PlayerID, target sightline.Entity)) bool {
	s := newStage(t)
	l, target := s.join(perfect), s.spawn(1, 0)
	sightline.Set(s, target, sightline.ScopeSight)
	eye := s.spawn(2, 0)
	sightline.Set(s, eye, sightline.Owner{Player: l.ID})
	sightline.Set(s, eye, sightline.Sight{Radius: 5})
	s.Step(2)
	l.Link.SetFaults(dead, perfect)
	change(s, l.ID, target)
	s.Step(ticks - 1)
	require.NoError(t, l.send(Note{Target: l.find(1)}))
	s.Step(2)
	require.Len(t, s.handled, 1)
	require.Contains(t, []sightline.Entity{{}, target}, s.handled[0].Target)
	return s.handled[0].Target == target
}

func TestACommandNamesOnlyWhatItsSenderReceivesOrJustDid(t *testing.T) {
	hide := func(s *stage, player sightline.PlayerID, target sightline.Entity) { s.HideFrom(player, target) }
	require.True(t, resolves(t, 200, func(*stage, sightline.PlayerID, sightline.Entity) {}))
	require.True(t, resolves(t, 60, hide))
	require.False(t, resolves(t, 61, hide))
	require.False(t, resolves(t, 1, func(s *stage, _ sightline.PlayerID, target sightline.Entity) { s.Despawn(target) }))
}

func TestACommandDoesNotTellWhetherARememberedObjectStands(t *testing.T) {
	for _, destroyed := range []bool{false, true} {
		require.False(t, resolves(t, 2, func(s *stage, _ sightline.PlayerID, target sightline.Entity) {
			sightline.Set(s, target, sightline.Remembered{})
			s.Step(1)
			for eye := range sightline.All[sightline.Sight](s) {
				sightline.Set(s, eye, sightline.Position{X: 100})
			}
			if s.Step(1); destroyed {
				s.Despawn(target)
			}
		}), "destroyed: %v", destroyed)
	}
}

func TestALateCommandDoesNotNameTheNextEntityWithItsID(t *testing.T) {
	s := newStage(t)
	l, first := s.join(perfect), s.spawn(1, 0)
	s.Step(2)
	held := l.find(1)
	id := l.NetID(held)
	// The long command is still on its way while the id passes to another entity.
	for range 8 {
		require.NoError(t, l.send(Note{Text: strings.Repeat("x", 16_000)}))
	}
	require.NoError(t, l.send(Note{Target: held}))
	s.HideFrom(l.ID, first)
	s.Step(3)
	s.spawn(2, 0)
	s.Step(1)
	require.Equal(t, id, l.NetID(l.find(2)))
	require.Less(t, len(s.handled), 9)
	s.Step(40)
	require.Equal(t, first, s.handled[8].Target)
}

func TestABadCommandIsAnErrorAtItsSender(t *testing.T) {
	s := newStage(t)
	l := s.join(perfect)
	for want, err := range map[string]error{
		"larger than the limit of 16384 bytes": l.send(Note{Text: strings.Repeat("x", 16384)}),
		"Note.Pitch is -1":                     l.send(Note{Pitch: -1}),
		"Note.Speed is NaN":                    l.send(Note{Speed: math.NaN()}),
		"register it with RegisterCommand":     sightline.Send(l.Client.Client, Spark{}),
	} {
		require.ErrorContains(t, err, want)
	}
	s.Step(2)
	require.Empty(t, s.handled)
	l.Close()
	require.ErrorContains(t, l.send(Note{}), "not sent")
}

func TestASenderIsToldWhenTooManyCommandsWait(t *testing.T) {
	s := newStage(t)
	l := s.join(perfect)
	l.Link.SetFaults(perfect, dead)
	for n := range burst {
		require.NoError(t, l.send(Note{N: n}))
	}
	require.ErrorIs(t, l.send(Note{}), sightline.ErrBacklog)
	l.Link.SetFaults(perfect, perfect)
	s.Step(20)
	require.Equal(t, upTo(burst), numbers(s.handled))
	require.NoError(t, l.send(Note{}))
}
