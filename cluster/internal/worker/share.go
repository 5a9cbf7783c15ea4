package worker

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/store"
)

// emptyWeight is what a region with no entities counts as. Loads that differ by less than this are not worth a move.
const emptyWeight = 256

// A share is the regions that a worker should have.
type share struct {
	regions []int // ascending
	// doubtful is set while the worker's own lease is in doubt. It then keeps what it has.
	doubtful bool
}

// shareOf deals the regions out to the workers by age. Each works that out for itself, from the same stored loads.
// Only the workers of the build in force get any, and the oldest of those that export gets all.
func shareOf(members *node.Members) share {
	workers := members.Workers(members.InForce)
	if exporter := slices.IndexFunc(workers, func(id uint64) bool { return members.State(id) == store.Exporting }); exporter >= 0 {
		workers = workers[exporter:][:1]
	}
	at := slices.Index(workers, members.Self)
	if at < 0 {
		return share{doubtful: !members.Alive(members.Self)}
	}
	return share{regions: deal(members.Loads, len(workers))[at]}
}

// deal gives a worker of its own to each loaded region that is a whole share or more, and runs of about equal weight to the rest.
func deal(loads []node.Load, workers int) [][]int {
	weight := func(region int) int { return emptyWeight + loads[region].Entities }
	shares, rest, total := make([][]int, workers), make([]int, len(loads)), 0
	for region := range rest {
		rest[region], total = region, total+weight(region)
	}
	slices.SortStableFunc(rest, func(a, b int) int { return cmp.Compare(weight(b), weight(a)) })
	for workers > 1 && len(rest) > 1 && weight(rest[0])*workers >= total && weight(rest[0]) > weight(rest[len(rest)-1]) {
		workers--
		shares[workers], total, rest = []int{rest[0]}, total-weight(rest[0]), rest[1:]
	}
	slices.Sort(rest)
	before := 0
	for _, region := range rest {
		worker := before * workers / total
		shares[worker], before = append(shares[worker], region), before+weight(region)
	}
	return shares
}

func (s share) empty() bool { return len(s.regions) == 0 }

func (s share) has(region int) bool {
	_, found := slices.BinarySearch(s.regions, region)
	return found
}
