package journal

import (
	"context"

	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
)

// A NamesPage is one of a gateway's log, which has the ids by which its clients know entities.
type NamesPage struct {
	// The log has every id that was given up to Tick.
	Tick uint64
	// Whole is set if the page replaces those before it.
	Whole  bool
	Tables []Names
}

// Names are some ids of a client that was sent full state at the tick Start, oldest first. Start is 0 once it has gone.
type Names struct {
	Player ecs.PlayerID
	Start  uint64
	Given  []Name
}

// A Name is a client's id for an entity, since a tick.
type Name struct {
	ID            uint32
	Since, Entity uint64
}

// LoadNames returns each player's table, and the last tick that those cover.
func LoadNames(ctx context.Context, journals *store.Journals, gateway uint64) (tables map[ecs.PlayerID]Names, tick uint64, err error) {
	pages, _, err := journals.Read(ctx, store.NamesOf(gateway))
	tables = map[ecs.PlayerID]Names{}
	for _, stored := range pages {
		page, err := Unmarshal[NamesPage](Version, stored.Data)
		if err != nil {
			return nil, 0, err
		}
		if page.Whole {
			clear(tables)
		}
		for _, names := range page.Tables {
			if earlier := tables[names.Player]; earlier.Start == names.Start {
				names.Given = append(earlier.Given, names.Given...)
			}
			tables[names.Player] = names
		}
		tick = page.Tick
	}
	return tables, tick, err
}
