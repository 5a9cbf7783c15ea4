package snapshot

import "github.com/sightline/sightline/internal/dense"

// A Cohort is the entities that were born with the same components. They take their slots from the same pages, so that the few
// of a large world that move lie together in every table.
type Cohort struct {
	free  []Slot
	pages int
}

const (
	pageSlots       = 64
	mostPagesInARow = 64
	// spareSlots is how many slots, beyond those in use, may lie free before one cohort takes another's.
	spareSlots = 1 << 14
)

type slots struct {
	cohortOf  []*Cohort // by page
	freeCount int
	lender    int // the page whose cohort last lent a slot
	loners    Cohort
}

// NewSlot returns a slot that holds no entity.
func (s *Snapshot) NewSlot() Slot { return s.takeSlot(&s.loners) }

func (s *Snapshot) takeSlot(cohort *Cohort) Slot {
	if len(cohort.free) == 0 && 2*s.freeCount <= len(s.Nodes)+spareSlots {
		s.addPages(cohort)
	}
	for ; len(cohort.free) == 0; cohort = s.cohortOf[s.lender] {
		s.lender = (s.lender + 1) % len(s.cohortOf)
	}
	s.freeCount--
	return dense.Pop(&cohort.free)
}

// addPages gives a large cohort many in a row, which the processor then reads as one run.
func (s *Snapshot) addPages(cohort *Cohort) {
	pages := min(1+cohort.pages/4, mostPagesInARow)
	last := Slot(len(s.Nodes)+pages*pageSlots) - 1
	dense.Reach(&s.Nodes, last)
	dense.Reach(&s.Places, last)
	s.Records.Fit(len(s.Nodes))
	for i := range Slot(pages * pageSlots) {
		cohort.free = append(cohort.free, last-i)
	}
	for range pages {
		s.cohortOf = append(s.cohortOf, cohort)
	}
	cohort.pages, s.freeCount = cohort.pages+pages, s.freeCount+pages*pageSlots
}

// FreeSlot takes back a slot that nothing names any more.
func (s *Snapshot) FreeSlot(slot Slot) {
	s.Nodes[slot], s.Places[slot] = Node{}, Place{}
	cohort := s.cohortOf[slot/pageSlots]
	cohort.free, s.freeCount = append(cohort.free, slot), s.freeCount+1
}

// Large reports whether the tables by slot have outgrown the caches, so that asking for their memory ahead pays.
func (s *Snapshot) Large() bool { return len(s.Nodes) > 1<<13 }
