package cluster

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
)

// unconnected is a config for nodes that are given their messages by hand.
func unconnected() Config {
	config := gameConfig(2)
	config.Options = append(config.Options, sightline.OnFault(func(error) {}))
	return config
}

// recordTraffic returns packets that nodes really sent: each with its state, and its letters one at a time.
func recordTraffic(f *testing.F) (packets []*link.Packet) {
	rig := newRig(f, gameConfig(2), 2, 1)
	all, err := rig.nodes[0].Store.Connection.NATS.SubscribeSync("sightline.node.*")
	require.NoError(f, err)
	c, w := rig.join(0), rig.Workers[0].Server
	hero := spawnWalker(w.Sim, 1, 8, 1)
	_, _ = w.SpawnPiece(hero, func(e sightline.Entity) { sightline.Set(w, e, Target{hero}) })
	sightline.Set(w, hero, sightline.Owner{Player: c.ID})
	w.SetTeam(c.ID, 1)
	w.HideFrom(c.ID, hero)
	require.NoError(f, sightline.Emit(w, Notice{1}, sightline.Involving(hero)))
	rig.step(3)
	require.NoError(f, sightline.Send(c.Client, Order{1}))
	rig.step(3)
	queued, _, _ := all.Pending()
	for range queued {
		message, err := all.NextMsg(localPatience)
		require.NoError(f, err)
		if fragment := message.Data[8:]; len(fragment) > 17 {
			fragment[17] = 1 // as if it began a full packet, so that a new link takes it
			if packet, _ := link.New().Receive(fragment); packet != nil {
				packets = append(packets, packet)
			}
		}
	}
	require.NotEmpty(f, packets)
	return packets
}

func FuzzPacket(f *testing.F) {
	var state []byte
	for _, packet := range recordTraffic(f) {
		state = append(state, packet.State...)
		for _, l := range packet.Letters {
			f.Add(state, l)
		}
	}
	f.Fuzz(func(t *testing.T, state, data []byte) {
		w, err := newWorker(unconnected())
		require.NoError(t, err)
		g, err := newGateway(unconnected())
		require.NoError(t, err)
		w.Members.Lease = &store.Lease{} // it is not held, so nothing is claimed
		for number := range uint16(2) {
			empty := journal.NewImage(w.World.Format, number)
			empty.Chunks = []uint64{1}
			w.Restore(1, empty)
		}
		g.Members.Lease, g.Walls.Unheard = &store.Lease{}, 0
		packet := &link.Packet{State: state, Letters: [][]byte{data}}
		w.TakePacket(&node.Peer{Link: link.New(), Feed: replica.Feed{Node: 2}}, packet)
		g.Apply(&node.Peer{Link: link.New(), Feed: replica.Feed{Node: 2}}, packet)
		for _, w.Clock.Tick = range []uint64{0, 2 * sightline.DefaultTickRate} { // so that any parcel is due
			w.Claims.Update()
		}
		// The gateway's tick runs none of the game's systems, which would be right to panic on such a world.
		_ = g.Step()
		w.Publish()
	})
}

func FuzzJournal(f *testing.F) {
	f.Add(readFixture(f, checkpointV1), []byte{})
	f.Add(readFixture(f, checkpointV2), readFixture(f, logV2))
	f.Fuzz(func(t *testing.T, checkpoint, log []byte) {
		w, err := newWorker(unconnected())
		require.NoError(t, err)
		found := journal.NewImage(w.World.Format, 0)
		if found.ReadJournal(onePage(checkpoint)) == nil && (len(log) == 0 || found.ReadLog(onePage(log)) == nil) {
			w.Restore(1, found)
			w.Publish()
		}
	})
}
