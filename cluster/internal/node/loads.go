package node

import (
	"fmt"

	"github.com/sightline/sightline/cluster/internal/store"
)

// A Load is what a region's worker last stored about it, as two decimal numbers.
type Load struct {
	// Entities is roughly how many the region has.
	Entities int
	// Sight is at least the longest radius of its sources, in a game with lag compensation.
	Sight float64
}

// LoadKey is where a region's is stored.
func LoadKey(region uint16) string { return fmt.Sprint("load.", region) }

// Bytes is the stored form.
func (l Load) Bytes() []byte { return fmt.Append(nil, l.Entities, l.Sight) }

func (m *Members) followLoad(region uint64, change store.Change) {
	var l Load
	_, _ = fmt.Sscan(string(change.Value), &l.Entities, &l.Sight) // what cannot be read is no load
	if region < uint64(len(m.Loads)) && m.Loads[region] != l {
		m.Loads[region] = l
		m.Version++
	}
}
