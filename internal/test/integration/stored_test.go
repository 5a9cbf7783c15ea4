package integration

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	stockItem struct {
		Name  string
		Kind  uint32
		Count uint16
	}
	stockList   struct{ Items []stockItem }
	stockTally  struct{ ByName map[string]int }
	stockBlob   struct{ Bytes []byte }
	stockNumber struct{ N uint64 }
)

// stockroom is one entity, and the client of the player who owns it.
type stockroom struct {
	*sightlinetest.Game
	client       *sightlinetest.Client
	entity, held sightline.Entity
}

func newStockroom(t *testing.T, faults transport.Faults, register func(*sightline.Schema)) *stockroom {
	schema := sightline.NewSchema()
	register(schema)
	s := &stockroom{Game: sightlinetest.New(t, schema)}
	s.client, s.entity = s.Join(faults), s.Spawn(nil)
	s.client.OnSpawned(func(e sightline.Entity) { s.held = e })
	sightline.Set(s, s.entity, sightline.Owner{Player: s.client.ID})
	for s.held.IsZero() {
		s.Step(1)
	}
	s.Step(3)
	return s
}

func ownersStock[T any](options ...sightline.ReplicateOption) func(*sightline.Schema) {
	return func(s *sightline.Schema) { sightline.ReplicateStored[T](s, append(options, audience.Owner)...) }
}

func heldStock[T any](s *stockroom) T {
	value, _ := sightline.StoreOf[T](s.client).Get(s.held)
	return value
}

// costOfEdit returns the bytes that an edit adds to a tick, and requires that it arrives in that tick.
func costOfEdit[T any](t *testing.T, s *stockroom, edit func(*T)) int {
	step := func() int {
		before := s.client.Stats().BytesReceived
		s.Step(1)
		return int(s.client.Stats().BytesReceived - before)
	}
	idle := step()
	require.NoError(t, sightline.StoreOf[T](s).Edit(s.entity, edit))
	cost := step() - idle
	want, _ := sightline.StoreOf[T](s).Get(s.entity)
	require.Equal(t, want, heldStock[T](s))
	return cost
}

func TestChangingOneItemOf500SendsAboutOneItem(t *testing.T) {
	s, random := newStockroom(t, transport.Faults{}, ownersStock[stockList]()), rand.New(rand.NewPCG(1, 2))
	newItem := func() stockItem {
		return stockItem{fmt.Sprint("item ", random.IntN(1e4)), random.Uint32N(1e6), uint16(random.IntN(99))}
	}
	whole := costOfEdit(t, s, func(list *stockList) {
		for range 500 {
			list.Items = append(list.Items, newItem())
		}
	})
	const perItem, overhead = 14, 16
	require.Greater(t, whole, 500*(perItem-1))
	for _, edit := range []struct {
		name  string
		items int
		apply func(*stockList)
	}{
		{"count", 1, func(list *stockList) { list.Items[250].Count += 200 }},
		{"replace", 1, func(list *stockList) { list.Items[3] = newItem() }},
		{"insert", 1, func(list *stockList) { list.Items = slices.Insert(list.Items, 0, newItem()) }},
		{"append", 1, func(list *stockList) { list.Items = append(list.Items, newItem()) }},
		{"delete", 0, func(list *stockList) { list.Items = slices.Delete(list.Items, 100, 101) }},
		{"swap", 2, func(list *stockList) { list.Items[7], list.Items[400] = list.Items[400], list.Items[7] }},
	} {
		cost := costOfEdit(t, s, edit.apply)
		t.Logf("%s: %d bytes, of %d", edit.name, cost, whole)
		require.LessOrEqual(t, cost, edit.items*perItem+overhead, edit.name)
	}
	require.Zero(t, costOfEdit(t, s, func(*stockList) {}))
}

func TestChangingOneEntryOfAMapSendsAboutOneEntry(t *testing.T) {
	s := newStockroom(t, transport.Faults{}, ownersStock[stockTally]())
	costOfEdit(t, s, func(tally *stockTally) {
		tally.ByName = map[string]int{}
		for i := range 500 {
			tally.ByName[fmt.Sprint("item ", i)] = i
		}
	})
	require.Less(t, costOfEdit(t, s, func(tally *stockTally) { tally.ByName["item 77"]++ }), 20)
	require.Less(t, costOfEdit(t, s, func(tally *stockTally) { tally.ByName["new one"] = 1 }), 30)
	require.Less(t, costOfEdit(t, s, func(tally *stockTally) { delete(tally.ByName, "item 5") }), 30)
}

func randomStockBlob(size int) stockBlob {
	blob := stockBlob{make([]byte, size)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(blob.Bytes)
	return blob
}

func TestALargeValueArrivesWholeAndHoldsNothingUp(t *testing.T) {
	s := newStockroom(t, transport.Faults{Loss: 0.1, Delay: 2}, func(schema *sightline.Schema) {
		ownersStock[stockBlob]()(schema)
		ownersStock[stockTally]()(schema)
		sightline.Replicate[stockNumber](schema)
		sightline.RegisterEvent[stockNumber](schema)
	})
	blob, changes, lastEvent := randomStockBlob(1_000_000), 0, uint64(0)
	sightline.OnChanged[stockBlob](s.client.Client, func(sightline.Entity) { changes++ })
	sightline.OnEvent(s.client.Client, func(event stockNumber) { lastEvent = event.N })
	require.NoError(t, sightline.StoreOf[stockBlob](s).Set(s.entity, blob))
	start := s.Now()
	for changes == 0 {
		next := s.Now() + 1
		sightline.Set(s, s.entity, stockNumber{next})
		require.NoError(t, sightline.StoreOf[stockTally](s).Set(s.entity, stockTally{map[string]int{"": int(next)}}))
		require.NoError(t, sightline.Emit(s, stockNumber{next}, sightline.ToEveryone()))
		s.Step(1)
		if frame := s.client.Stats().ServerTick; frame > start {
			require.Equal(t, frame, sightline.Get[stockNumber](s.client, s.held).N, "a component was held up")
			require.EqualValues(t, frame, heldStock[stockTally](s).ByName[""], "a small value was held up")
			require.Equal(t, frame, lastEvent, "an event was held up")
		}
		require.Less(t, s.Now(), uint64(1500))
	}
	t.Logf("%d ticks, %d bytes", s.Now()-start, s.client.Stats().BytesReceived)
	require.True(t, slices.Equal(blob.Bytes, heldStock[stockBlob](s).Bytes))
	s.Step(20)
	require.Equal(t, 1, changes)
}

func TestAValuePastTheLimitIsAnError(t *testing.T) {
	s := newStockroom(t, transport.Faults{}, ownersStock[stockBlob]())
	store, small, large := sightline.StoreOf[stockBlob](s), stockBlob{[]byte{1}}, stockBlob{make([]byte, 1<<20)}
	require.NoError(t, store.Set(s.entity, small))
	require.ErrorContains(t, store.Set(s.entity, large), "stockBlob is larger than the limit of 1048576 bytes")
	s.Step(1)
	require.Equal(t, small, heldStock[stockBlob](s))

	var kept *stockBlob
	require.ErrorContains(t, store.Edit(s.entity, func(blob *stockBlob) { *blob, kept = large, blob }), "larger than the limit")
	s.Step(1)
	require.ErrorContains(t, errors.Join(s.TakeFaults()...), "no player has it")
	require.Zero(t, heldStock[stockBlob](s), "an old value must not pass for the new")

	*kept = small
	s.Step(32)
	require.Equal(t, small, heldStock[stockBlob](s), "it must be sent once it fits, even without Edit")
}

func TestAnEditThatBypassesTheStoreIsSentAndReported(t *testing.T) {
	s := newStockroom(t, transport.Faults{}, ownersStock[stockList]())
	costOfEdit(t, s, func(list *stockList) { list.Items = []stockItem{{Name: "rope"}} })
	for count := range uint16(5) {
		list, _ := sightline.StoreOf[stockList](s).Get(s.entity)
		list.Items[0].Count = count + 1
		s.Step(32)
		require.Equal(t, list, heldStock[stockList](s))
		faults := s.TakeFaults()
		require.Len(t, faults, 1)
		require.ErrorContains(t, faults[0], "stockList was changed without Store.Edit")
	}
}

func TestManualTypesAreSentOnlyWhenMarked(t *testing.T) {
	s := newStockroom(t, transport.Faults{}, func(schema *sightline.Schema) {
		sightline.Replicate[stockNumber](schema, sightline.Manual)
		ownersStock[stockBlob](sightline.Manual)(schema)
		sightline.ReplicateStored[stockTally](schema, sightline.Manual, audience.Server)
	})
	blob := stockBlob{[]byte{1}}
	sightline.Set(s, s.entity, stockNumber{1})
	require.NoError(t, sightline.StoreOf[stockBlob](s).Set(s.entity, blob))
	s.Step(1)
	requireHeld := func(want byte) {
		require.EqualValues(t, want, sightline.Get[stockNumber](s.client, s.held).N)
		require.Equal(t, []byte{want}, heldStock[stockBlob](s).Bytes)
	}
	requireHeld(1)

	sightline.Get[stockNumber](s, s.entity).N, blob.Bytes[0] = 2, 2
	sightline.Set(s, s.entity, sightline.Layer{}) // arche moves it
	s.Step(40)
	requireHeld(1)

	sightline.MarkChanged[stockNumber](s, s.entity)
	sightline.MarkChanged[stockBlob](s, s.entity)
	sightline.MarkChanged[stockTally](s, s.entity)
	s.Step(1)
	requireHeld(2)

	sightline.MarkChanged[stockItem](s, s.entity)
	require.ErrorContains(t, s.Tick(), "stockItem is not in the schema")
}

// stockLogFunctions are for a value that only grows, so that its difference is its tail.
func stockLogFunctions(calls map[bool]int) sightline.ReplicateOption {
	return sightline.Functions(func(to []byte, value, base *stockBlob) []byte {
		if base == nil {
			return append(to, value.Bytes...)
		}
		return append(binary.AppendUvarint(to, uint64(len(base.Bytes))), value.Bytes[len(base.Bytes):]...)
	}, func(from []byte, value *stockBlob, full bool) error {
		if calls[full]++; !full {
			length, used := binary.Uvarint(from)
			if from = from[used:]; length != uint64(len(value.Bytes)) {
				return errors.New("the base is not the one that was written against")
			}
		}
		if slices.Contains(from, 0xff) {
			return errors.New("0xff is no letter")
		}
		value.Bytes = append(value.Bytes, from...)
		return nil
	})
}

func TestAGamesOwnFunctionsWriteWholesAndDifferences(t *testing.T) {
	calls := map[bool]int{}
	s := newStockroom(t, transport.Faults{Loss: 0.2, Reorder: 0.3, Delay: 2}, ownersStock[stockBlob](stockLogFunctions(calls)))
	store := sightline.StoreOf[stockBlob](s)
	for range 100 {
		require.NoError(t, store.Edit(s.entity, func(log *stockBlob) { log.Bytes = fmt.Appendln(log.Bytes, "tick", s.Now()) }))
		s.Step(1)
	}
	s.Step(30)
	want, _ := store.Get(s.entity)
	require.Equal(t, want, heldStock[stockBlob](s))
	require.Greater(t, calls[false], 20)

	s.client.Link.SetFaults(transport.Faults{}, transport.Faults{})
	require.NoError(t, store.Edit(s.entity, func(log *stockBlob) { log.Bytes = append(log.Bytes, 0xff) }))
	require.NoError(t, s.Tick())
	require.ErrorContains(t, s.client.Update(), "reading stockBlob: 0xff is no letter")
}

func TestAStoredValueEndsWithItsEntity(t *testing.T) {
	s := newStockroom(t, transport.Faults{}, ownersStock[stockBlob]())
	store := sightline.StoreOf[stockBlob](s)
	costOfEdit(t, s, func(blob *stockBlob) { blob.Bytes = []byte{1} })
	require.NoError(t, sightline.StoreOf[stockTally](s.client).Set(s.held, stockTally{map[string]int{"the client's own": 1}}))
	s.World.RemoveEntity(s.entity)
	require.Error(t, store.Set(s.entity, stockBlob{}))

	heir := s.Spawn(nil)
	require.Equal(t, s.entity.ID(), heir.ID())
	sightline.Set(s, heir, sightline.Owner{Player: s.client.ID})
	s.Step(2)
	_, inherited := store.Get(heir)
	require.False(t, inherited)
	require.Zero(t, heldStock[stockBlob](s))
	require.Zero(t, heldStock[stockTally](s))
}
