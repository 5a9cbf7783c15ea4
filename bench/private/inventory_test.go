package private

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	item struct {
		Kind       uint32
		Count      uint16
		Durability uint8
	}
	inventory struct{ Items []item }

	namedItem struct {
		Name     string
		Count    uint16
		Weight   float32
		Equipped bool
	}
	namedInventory struct{ Items []namedItem }
)

func newItems(count, salt int) []item {
	items, seed := make([]item, count), workload.Seed(salt)
	for i := range items {
		items[i] = item{uint32(seed.Below(5000, i, 0, 0)), uint16(seed.Below(100, i, 0, 1)), uint8(seed.Below(256, i, 0, 2))}
	}
	return items
}

func stocked(b *testing.B, players, items int, to audience.Audience) (*party, sightline.Store[inventory]) {
	schema := sightline.NewSchema()
	sightline.ReplicateStored[inventory](schema, to)
	p := newParty(b, schema, players, transport.Faults{})
	store := sightline.StoreOf[inventory](p)
	for i, pawn := range p.pawns {
		if to == audience.Owner {
			sightline.Set(p, pawn, sightline.ScopeListed)
		} else if i > 0 {
			break
		}
		require.NoError(b, store.Set(pawn, inventory{newItems(items, i)}))
	}
	return p, store
}

// edits change one item. A move shifts those after it.
var edits = []struct {
	name  string
	apply func(items []item, tick int)
}{
	{"count", func(items []item, tick int) { items[tick*7%len(items)].Count ^= 1 }},
	{"move", func(items []item, tick int) {
		at := tick * 7 % (len(items) - 1)
		moved := items[at]
		_ = append(slices.Delete(items, at, at+1), moved)
	}},
}

// BenchmarkInventory has every player change one item of their own in every tick.
func BenchmarkInventory(b *testing.B) {
	for _, size := range []struct{ players, items int }{{100, 50}, {100, 500}, {100, 5000}, {1000, 500}} {
		for _, edit := range edits {
			b.Run(fmt.Sprintf("players=%d/items=%d/%s", size.players, size.items, edit.name), func(b *testing.B) {
				p, store := stocked(b, size.players, size.items, audience.Owner)
				p.measure(b, size.players, "edit", func() (err error) {
					for _, pawn := range p.pawns {
						err = errors.Join(err, store.Edit(pawn, func(kept *inventory) { edit.apply(kept.Items, int(p.Now())) }))
					}
					return err
				})
			})
		}
	}
}

// BenchmarkNamedInventory is BenchmarkInventory with items that hold a string, a float and a bool.
func BenchmarkNamedInventory(b *testing.B) {
	const players, items = 100, 500
	schema := sightline.NewSchema()
	sightline.ReplicateStored[namedInventory](schema, audience.Owner)
	p := newParty(b, schema, players, transport.Faults{})
	store := sightline.StoreOf[namedInventory](p)
	for i, pawn := range p.pawns {
		var kept namedInventory
		for _, it := range newItems(items, i) {
			kept.Items = append(kept.Items, namedItem{fmt.Sprint("item ", it.Kind), it.Count, float32(it.Durability) / 8, it.Kind < 100})
		}
		sightline.Set(p, pawn, sightline.ScopeListed)
		require.NoError(b, store.Set(pawn, kept))
	}
	p.measure(b, players, "edit", func() (err error) {
		for _, pawn := range p.pawns {
			err = errors.Join(err, store.Edit(pawn, func(kept *namedInventory) { kept.Items[p.Now()*7%items].Count ^= 1 }))
		}
		return err
	})
}

// BenchmarkInventoryAtRest has the cost of the audit, beside that of the same players with nothing in stock.
func BenchmarkInventoryAtRest(b *testing.B) {
	for _, items := range []int{0, 500} {
		b.Run(fmt.Sprint("players=1000/items=", items), func(b *testing.B) {
			p, _ := stocked(b, 1000, items, audience.Owner)
			p.measure(b, 1000, "player", func() error { return nil })
		})
	}
}

// BenchmarkShop has one inventory of 500 items that everyone receives.
func BenchmarkShop(b *testing.B) {
	for _, players := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint("players=", players), func(b *testing.B) {
			p, store := stocked(b, players, 500, audience.Everyone)
			for _, pawn := range p.pawns[1:] {
				sightline.Set(p, pawn, sightline.ScopeListed)
			}
			p.measure(b, players, "delivery", func() error {
				return store.Edit(p.pawns[0], func(kept *inventory) { edits[1].apply(kept.Items, int(p.Now())) })
			})
		})
	}
}
