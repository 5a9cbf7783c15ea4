package cluster

import (
	"cmp"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/transport"
)

type Blame struct{ Entity sightline.Entity }

// A shopper is a client with a pawn at 5, at the first of three gateways. It sees as far as 35.
type shopper struct {
	*sightline.Client
	rig *rig
	// taken has the tag of each entity that a command named, or 0 for one that read as empty.
	taken  []int
	faults []error
}

func newShopper(t *testing.T) *shopper {
	s := &shopper{}
	config := also(gameConfig(6), func(server *sightline.Server) {
		server.OnJoin(func(player sightline.PlayerID, _ string) {
			pawn := spawnScout(server.Sim, 100, 5, player, 30)
			server.SetPawn(player, pawn)
		})
		sightline.OnCommand(server, func(_ sightline.PlayerID, take Take) {
			for _, e := range take.From {
				var tag Tag
				if !e.IsZero() {
					tag = *sightline.Get[Tag](server, e)
				}
				s.taken = append(s.taken, tag.N)
			}
		})
	})
	sightline.RegisterCommand[Take](config.Schema)
	sightline.RegisterEvent[Blame](config.Schema)
	s.rig = newRig(t, config, 3, 3)
	serverEnd, clientEnd := transport.Pipe()
	s.rig.Gateways[0].Server.Accept(serverEnd)
	var err error
	s.Client, err = sightline.NewClient(sightline.NewWorld(), config.Schema, clientEnd, sightline.OnFault(func(err error) { s.faults = append(s.faults, err) }))
	require.NoError(t, err)
	require.NoError(t, s.rig.until(s.Client, s.Connected))
	return s
}

func (s *shopper) run(ticks int) { require.NoError(s.rig.t, s.rig.run(s.Client, ticks)) }

// stock spawns wares that are seen only within sight.
func (s *shopper) stock(x float64, tags ...int) {
	for _, tag := range tags {
		server, e := s.rig.stall(tag, x, 0)
		sightline.Set(server, e, sightline.ScopeSight)
	}
}

func (s *shopper) despawn(tag int) {
	server, e := s.rig.authority(tag)
	server.Despawn(e)
}

func (s *shopper) take(tags ...int) {
	var take Take
	for _, tag := range tags {
		require.NotZero(s.rig.t, tagged(s, tag))
		take.From = append(take.From, tagged(s, tag))
	}
	require.NoError(s.rig.t, sightline.Send(s.Client, take))
}

// failOver has the client's gateway, which is the first, tick no more, and the client turn to the next.
func (s *shopper) failOver() {
	r := s.rig
	dead, at := r.Gateways[0], len(r.Workers)
	r.t.Cleanup(dead.g.Store.Close)
	r.Gateways, r.nodes, r.flushed = r.Gateways[1:], slices.Delete(r.nodes, at, at+1), slices.Delete(r.flushed, at, at+1)
	s.turnTo(0)
}

func (s *shopper) turnTo(gateway int) {
	serverEnd, clientEnd := transport.Pipe()
	s.rig.Gateways[gateway].Server.Accept(serverEnd)
	require.NoError(s.rig.t, s.Reconnect(clientEnd))
}

func TestACommandKeepsItsEntitiesWhenItsGatewayDies(t *testing.T) {
	s := newShopper(t)
	s.stock(6, 1, 2)
	s.stock(30, 3)
	s.run(3)
	for round := range 2 {
		// The next gateway gives other ids, since this one uses a freed id again.
		s.despawn(1 + 9*round)
		s.run(5 + 300*round) // the second gateway writes its log anew
		s.stock(7, 10+round)
		s.run(2)
		s.take(2, 3)
		s.take(10 + round)
		s.failOver()
		s.take(3)
		s.run(20)
		assert.Equal(t, []int{2, 3, 10 + round, 3}, s.taken)
		s.taken = nil
	}
	assert.Empty(t, s.faults)
}

func TestIDsFromAnotherGatewayNameNothingThatIsNowHidden(t *testing.T) {
	s := newShopper(t)
	s.stock(6, 1, 2, 3)
	s.run(3)
	s.take(1, 2, 3)
	s.failOver()
	server, e := s.rig.authority(1)
	server.HideFrom(s.Player(), e)
	s.despawn(2)
	s.run(2 * sightline.DefaultTickRate)
	assert.Equal(t, []int{0, 0, 3}, s.taken)
}

func TestACommandFromAnotherGatewayWaitsForAWorkerThatDiedToo(t *testing.T) {
	s := newShopper(t)
	s.stock(30, 1)
	s.run(3)
	s.take(1)
	s.failOver()
	all := s.rig.Workers
	silent := all[1].w
	s.rig.Workers, s.rig.nodes, s.rig.flushed = []*Worker{all[0], all[2]}, slices.Delete(s.rig.nodes, 1, 2), slices.Delete(s.rig.flushed, 1, 2)
	s.run(3 * sightline.DefaultTickRate)
	require.Empty(t, s.taken)

	silent.Clock.Tick = all[0].w.Clock.Tick
	s.rig.Workers, s.rig.nodes, s.rig.flushed = all, slices.Insert(s.rig.nodes, 1, silent.Node), slices.Insert(s.rig.flushed, 1, 0)
	s.run(30)
	assert.Equal(t, []int{1}, s.taken)
}

func TestAClientIsToldOfIDsThatItsGatewayHadNotStored(t *testing.T) {
	s := newShopper(t)
	s.stock(6, 1, 2)
	s.run(3)
	s.despawn(1)
	s.run(3)
	s.stock(6, 3) // it gets the id of the first
	s.run(1)
	s.take(2)
	s.take(3)

	require.NoError(t, s.rig.deliver())
	first := s.rig.Gateways[0].g
	_, chunks, err := first.Store.Journals.Read(t.Context(), store.NamesOf(first.Members.Self))
	require.NoError(t, err)
	first.Store.Journals.Trim(chunks[len(chunks)-1:])
	require.NoError(t, s.rig.deliver())
	s.failOver()
	s.run(20)
	assert.Equal(t, []int{2, 0}, s.taken)
	assert.ErrorContains(t, errors.Join(s.faults...), "the entities that 1 commands name may read as empty")
}

func TestADeadGatewaysLogIsFreed(t *testing.T) {
	s := newShopper(t)
	s.run(1)
	require.NoError(t, s.rig.deliver())
	kept, log := s.rig.nodes[0].Store.Journals, store.NamesOf(s.rig.Gateways[0].g.Members.Self)
	for _, gone := range []bool{false, true} {
		require.NoError(t, journal.Collect(t.Context(), kept, func(writer uint64) bool { return gone && writer == log.Writer() }))
		_, chunks, err := kept.Read(t.Context(), log)
		require.NoError(t, err)
		assert.Equal(t, gone, len(chunks) == 0)
	}
}

// Were the client seated at once, the ticks of its old ids would come again, with other ids.
func TestAResumeWaitsForAGatewayThatLagsBehind(t *testing.T) {
	s := newShopper(t)
	s.stock(6, 1, 2, 3)
	s.run(3)
	s.despawn(1) // so the two gateways give other ids
	s.run(3)
	all := s.rig.Gateways
	s.rig.Gateways = all[:1]
	s.run(20)
	s.rig.Gateways, all[1].g.Clock.Due = all, all[0].g.Clock.Tick

	s.take(2)
	s.failOver()
	require.NoError(t, s.rig.until(s.Client, s.Connected))
	s.run(3)
	s.take(2, 3)
	s.run(60)
	assert.Equal(t, []int{2, 2, 3}, s.taken)
}

// Only the dead gateway knew what the player received when the event was emitted.
func TestAnEventFromBeforeAResumeNamesNothingThatWasHidden(t *testing.T) {
	s := newShopper(t)
	heard := s.hearBlame()
	west, thief := s.rig.stall(1, 6, 0)
	west.SetTeam(s.Player(), 7)
	west.HideFrom(s.Player(), thief)
	s.run(3)
	require.NoError(t, sightline.Emit(west, Blame{thief}, sightline.ToTeam(7)))
	require.NoError(t, sightline.Emit(west, Blame{tagged(west, 100)}, sightline.ToTeam(7)))
	require.NoError(t, s.rig.Tick())
	west.ShowTo(s.Player(), thief)
	s.failOver()
	s.run(10)
	require.NoError(t, sightline.Emit(west, Blame{thief}, sightline.ToTeam(7)))
	s.run(3)
	assert.Equal(t, []int{0, 100, 1}, *heard)
}

// The event is kept by one worker, and what it names is on another, whose state comes later.
func TestAnEventFromBeforeAResumeWaitsForWhatItNames(t *testing.T) {
	s := newShopper(t)
	heard := s.hearBlame()
	s.stock(21, 1)
	s.run(3)
	west := s.rig.Workers[0].Server
	require.NoError(t, sightline.Emit(west, Blame{tagged(west, 1)}, sightline.ToPlayers(s.Player())))
	require.NoError(t, s.rig.Tick())
	s.failOver()
	s.rig.deaf = map[*node.Node]*node.Node{s.rig.Gateways[0].g.Node: s.rig.Workers[1].w.Node}
	for range 10 {
		require.NoError(t, errors.Join(s.rig.lossyTick(func() bool { return false }), s.Update()))
	}
	require.True(t, s.Connected())
	s.run(15)
	assert.Equal(t, []int{1}, *heard)
}

// The gateway gets the events and the end of the hide in one packet.
func TestAnEventThatComesLateNamesNothingThatWasHidden(t *testing.T) {
	s := newShopper(t)
	heard := s.hearBlame()
	west, thief := s.rig.stall(1, 6, 0)
	pawn := tagged(west, 100)
	west.HideFrom(s.Player(), thief)
	s.run(3)
	_, witness := s.rig.stall(2, 6, 0)
	require.NoError(t, errors.Join(
		sightline.Emit(west, Blame{pawn}, sightline.Involving(thief)),
		sightline.Emit(west, Blame{thief}, sightline.Involving(pawn)),
		sightline.Emit(west, Blame{pawn}, sightline.Near(0, spatial.Point{X: 5}, 1)),
		sightline.Emit(west, Blame{thief}, sightline.ToEveryone()),
		sightline.Emit(west, Blame{witness}, sightline.ToEveryone()),
		s.rig.lossyTick(func() bool { return true }),
	))
	west.ShowTo(s.Player(), thief)
	require.NoError(t, s.rig.lossyTick(func() bool { return true }))
	s.run(15)
	assert.Equal(t, []int{0, 100, 0, 2}, *heard)
}

// hearBlame collects the tag of the entity that each event names, or 0 for one that reads as empty.
func (s *shopper) hearBlame() *[]int {
	var heard []int
	sightline.OnEvent(s.Client, func(blame Blame) {
		heard = append(heard, cmp.Or(sightline.Get[Tag](s, blame.Entity), &Tag{}).N)
	})
	return &heard
}
