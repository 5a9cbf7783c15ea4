package cluster

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/spatial"
)

var writeFixture = flag.Bool("write-fixture", false, "write the checkpoint of a new format version")

const fixture = "testdata/checkpoint-v1.bin"

func TestWriteFixture(t *testing.T) {
	if !*writeFixture {
		t.Skip("it runs only with -write-fixture")
	}
	rig := newRig(t, withWalls(gameConfig(1), 8, 9), 1, 1)
	c, w := rig.join(0), rig.Workers[0].Server
	removeWall(w, 8)
	cart := spawnWalker(w.Sim, 1, 2, 0.5)
	wheel, err := w.SpawnPiece(cart, nil)
	require.NoError(t, err)
	sightline.Set(w, wheel, Tag{2})
	sightline.Set(w, wheel, Target{cart})
	sightline.Set(w, cart, Health{5, 9})
	require.NoError(t, sightline.StoreOf[Loot](w).Set(cart, Loot{[]string{"gem", "rope"}}))
	require.NoError(t, sightline.StoreOf[Openers](w).Set(cart, Openers{c.ID: true}))
	w.HideFrom(c.ID, cart)
	spawnAt(w.Sim, 3, 4)
	_, err = w.Walls.Add(wallAt(7))
	require.NoError(t, err)
	rig.step(1)
	require.NoError(t, rig.Settle())
	pages, _, err := rig.nodes[0].Store.Read(t.Context(), 0)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(fixture, pages[0].Data, 0o644))
}

func TestACheckpointOfVersion1Opens(t *testing.T) {
	data, err := os.ReadFile(fixture)
	require.NoError(t, err)
	rig := newRig(t, withWalls(gameConfig(1), 8, 9), 1, 1)
	c, w := rig.join(0), rig.Workers[0].w
	// Another writer's record fences the worker, which then takes the region from its journal again.
	_, err = w.Store.Append(t.Context(), 0, store.Last(w.Regions.Held[0].Chunks), data)
	require.NoError(t, err)
	for tagged(w.Server, 1).IsZero() {
		require.NoError(t, rig.Tick())
		require.NoError(t, rig.Settle())
	}
	require.ErrorContains(t, rig.faults[0], "region 0 was taken")
	rig.faults = rig.faults[1:]

	s, cart, wheel := w.Server, tagged(w.Server, 1), tagged(w.Server, 2)
	assert.Equal(t, cart, s.Root(wheel))
	assert.Equal(t, []any{&sightline.Position{X: 2.5}, &Health{5, 9}, &Pace{0.5}, &Steps{1}, &Target{cart}}, []any{
		sightline.Get[sightline.Position](s, cart), sightline.Get[Health](s, cart), sightline.Get[Pace](s, cart),
		sightline.Get[Steps](s, cart), sightline.Get[Target](s, wheel),
	})
	loot, _ := sightline.StoreOf[Loot](s).Get(cart)
	openers, _ := sightline.StoreOf[Openers](s).Get(cart)
	assert.Equal(t, []any{Loot{[]string{"gem", "rope"}}, Openers{1: true}}, []any{loot, openers})
	rig.step(2)
	assert.ElementsMatch(t, []spatial.Wall{wallAt(7), wallAt(9)}, wallsOf(rig.Gateways[0].Server))
	assert.NotZero(t, tagged(c, 3))
	assert.Zero(t, tagged(c, 1), "the hide is in the checkpoint")
}

func TestACheckpointThatCannotBeReadIsNotTakenForAnEmptyOne(t *testing.T) {
	data, err := os.ReadFile(fixture)
	require.NoError(t, err)
	w, err := newWorker(unconnected())
	require.NoError(t, err)
	for want, record := range map[string][]byte{
		"version 2 of the format": append([]byte{2, 0}, data[2:]...),
		"with other components":   append([]byte{1, 0, ^data[2]}, data[3:]...),
		"malformed":               data[:len(data)/2],
	} {
		_, err := journal.Replay([]store.Page{{Data: record}}, w.World.Index)
		assert.ErrorContains(t, err, want)
	}
}

func TestAClaimThatWasLeftHalfDoneIsFinished(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	rightful, other := rig.Workers[0].w, rig.Workers[1].w
	spawnAt(rightful.Server.Sim, 1, 5)
	rig.step(2)
	_, err := other.Store.Edit(t.Context(), node.RegionKey(0), func([]byte) ([]byte, bool) { return fmt.Append(nil, other.Members.Self), true })
	require.NoError(t, err)
	require.NoError(t, rig.Settle())
	rig.faults = nil
	rig.step(int(rightful.Clock.Heartbeat) + 3)
	server, _ := rig.authority(1)
	assert.Same(t, rightful.Server, server)
}

func TestARestoreEndsTheAcquisitionsWhoseHandlesWereLost(t *testing.T) {
	config := gameConfig(2)
	config.Checkpoint = localLease
	rig := newRig(t, config, 2, 1)
	c, victim, other := rig.join(0), rig.Workers[0].w, rig.Workers[1].Server
	for tag := range 2 {
		sightline.Set(other, spawnAt(other.Sim, tag, 11), sightline.ScopeListed)
	}
	rig.step(2)
	victim.Server.AcquireVisibility(c.ID, tagged(victim.Server, 0))
	victim.Regions.Held[0].CheckpointAt = 0
	rig.step(2)
	victim.Server.AcquireVisibility(c.ID, tagged(victim.Server, 1))
	rig.step(1)
	require.NotZero(t, tagged(c, 1))

	rig.rollBack(rig.Workers[0])
	assert.NotZero(t, tagged(c, 0))
	assert.Zero(t, tagged(c, 1))
}

func TestARestoreUndoesNoHideOrRelease(t *testing.T) {
	config := gameConfig(1)
	config.Checkpoint = localLease
	rig := newRig(t, config, 1, 1)
	c, w := rig.join(0), rig.Workers[0].Server
	spy, vault := spawnAt(w.Sim, 1, 5), spawnAt(w.Sim, 2, 5)
	spawnAt(w.Sim, 3, 5)
	sightline.Set(w, vault, sightline.ScopeListed)
	reveal := w.AcquireVisibility(c.ID, vault)
	rig.step(2)
	require.Len(t, view(c), 3)

	w.HideFrom(c.ID, spy)
	w.Release(reveal)
	rig.step(1)
	c.OnSpawned(func(e sightline.Entity) { assert.Equal(t, &Tag{3}, sightline.Get[Tag](c, e)) })
	rig.rollBack(rig.Workers[0])
	assert.Equal(t, 3, rig.Workers[0].Stats().Simulated)
	assert.Equal(t, []int{3}, slices.Collect(maps.Keys(view(c))))
}

func TestAJournalKeepsNothingFromBeforeItsLastCheckpoint(t *testing.T) {
	config := gameConfig(2)
	config.Checkpoint = 100 * time.Millisecond
	rig := newRig(t, config, 2, 1)
	spawnWalker(rig.Workers[0].Server.Sim, 1, 9, 3)
	rig.step(20)
	rig.retire(rig.Workers[1])
	rig.step(20)
	require.NoError(t, rig.Settle())
	for region := range 2 {
		pages, chunks, err := rig.nodes[0].Store.Read(t.Context(), region)
		require.NoError(t, err)
		require.Len(t, chunks, len(pages))
		for i, stored := range pages {
			read, err := journal.Unmarshal[journal.Page](stored.Data)
			require.NoError(t, err)
			assert.Equal(t, i == 0, read.Whole)
		}
	}
}
