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

const checkpointV1, checkpointV2, logV2 = "checkpoint-v1.bin", "checkpoint-v2.bin", "log-v2.bin"

func readFixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return data
}

func onePage(data []byte) []store.Page { return []store.Page{{Data: data, Chunks: []uint64{1}}} }

// The checkpoint has only the walls. All else is in the one page of the log.
func TestWriteFixture(t *testing.T) {
	if !*writeFixture {
		t.Skip("it runs only with -write-fixture")
	}
	config := withWalls(gameConfig(1), 8, 9)
	config.Checkpoint = localLease
	rig := newRig(t, config, 1, 1)
	c, w := rig.join(0), rig.Workers[0].Server
	removeWall(w, 8)
	_, err := w.Walls.Add(wallAt(7))
	require.NoError(t, err)
	rig.step(2)
	rig.Workers[0].w.Regions.Held[0].CheckpointAt = 0
	rig.step(1)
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
	rig.step(1)
	require.NoError(t, rig.Settle())
	checkpoint, log := rig.stored(0)
	require.NoError(t, os.WriteFile("testdata/"+checkpointV2, journal.Marshal(journal.Version, &checkpoint), 0o644))
	require.NoError(t, os.WriteFile("testdata/"+logV2, log[len(log)-1].Data, 0o644))
}

// stored returns a region's one checkpoint, and the log that it names.
func (r *rig) stored(region uint16) (journal.Checkpoint, []store.Page) {
	pages, _, err := r.nodes[0].Store.Journals.Read(r.t.Context(), store.OfRegion(region))
	require.NoError(r.t, err)
	require.Len(r.t, pages, 1)
	checkpoint, err := journal.Unmarshal[journal.Checkpoint](journal.Version, pages[0].Data)
	require.NoError(r.t, err)
	log, _, err := r.nodes[0].Store.Journals.Read(r.t.Context(), checkpoint.Log)
	require.NoError(r.t, err)
	return checkpoint, log
}

func TestAWorldOfVersion1Opens(t *testing.T) { openFixture(t, readFixture(t, checkpointV1), nil) }

func TestAWorldOfVersion2Opens(t *testing.T) {
	openFixture(t, readFixture(t, checkpointV2), readFixture(t, logV2))
}

func openFixture(t *testing.T, checkpoint, log []byte) {
	rig := newRig(t, withWalls(gameConfig(1), 8, 9), 1, 1)
	c, w := rig.join(0), rig.Workers[0].w
	if log != nil {
		read, err := journal.Unmarshal[journal.Checkpoint](journal.Version, checkpoint)
		require.NoError(t, err)
		_, err = w.Store.Journals.Append(t.Context(), read.Log, 0, log)
		require.NoError(t, err)
	}
	// Another writer's page fences the worker, which then takes the region from its journal again.
	_, err := w.Store.Journals.Append(t.Context(), store.OfRegion(0), store.Last(w.Regions.Held[0].Chunks), checkpoint)
	require.NoError(t, err)
	for tagged(w.Server, 1).IsZero() {
		require.NoError(t, rig.Tick())
		require.NoError(t, rig.Settle())
	}
	require.ErrorContains(t, rig.faults[0], "a region was taken")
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
	old, current := readFixture(t, checkpointV1), readFixture(t, checkpointV2)
	w, err := newWorker(unconnected())
	require.NoError(t, err)
	for want, page := range map[string][]byte{
		"version 3 of the format": append([]byte{3, 0}, current[2:]...),
		"with other components":   append([]byte{1, 0, ^old[2]}, old[3:]...),
		"malformed":               current[:len(current)/2],
	} {
		assert.ErrorContains(t, journal.NewImage(w.World.Format, 0).ReadJournal(onePage(page)), want)
	}
}

func TestAClaimThatWasLeftHalfDoneIsFinished(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	rightful, other := rig.Workers[0].w, rig.Workers[1].w
	spawnAt(rightful.Server.Sim, 1, 5)
	rig.step(2)
	_, err := other.Store.Values.Edit(t.Context(), node.RegionKey(0), func([]byte) ([]byte, bool) { return fmt.Append(nil, other.Members.Self), true })
	require.NoError(t, err)
	require.NoError(t, rig.Settle())
	rig.faults = nil
	rig.step(int(rightful.Clock.Heartbeat) + 3)
	server, _ := rig.authority(1)
	assert.Same(t, rightful.Server, server)
}

func TestOnlyTheAcquisitionsOfStoredTicksOutlastACrash(t *testing.T) {
	config := gameConfig(2)
	config.Checkpoint = localLease
	rig := newRig(t, config, 2, 1)
	c, victim, other := rig.join(0), rig.Workers[0].w, rig.Workers[1].Server
	for tag := range 2 {
		sightline.Set(other, spawnAt(other.Sim, tag, 11), sightline.ScopeListed)
	}
	rig.step(2)
	victim.Server.AcquireVisibility(c.ID, tagged(victim.Server, 0))
	rig.step(2)
	victim.Server.AcquireVisibility(c.ID, tagged(victim.Server, 1))
	rig.crash(rig.Workers[0])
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
	rig.step(120)
	require.NoError(t, rig.Settle())
	for region := range uint16(2) {
		_, log := rig.stored(region)
		assert.Less(t, len(log), 40, "the walker changed its steps in each of 140 ticks")
	}
}
