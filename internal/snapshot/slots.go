package snapshot

import "github.com/sightline/sightline/internal/dense"

// Kin are entities that were born with the same components. They take their slots from the same pages, so that the few
// of a large world that move lie together in every table.
type Kin struct {
	free  []Slot
	pages int
}

const (
	pageSlots       = 64
	mostPagesInARow = 64
	// spareSlots is how many slots, beyond those in use, may lie free before one kin takes another's.
	spareSlots = 1 << 14
)

type slots struct {
	kinOf     []*Kin // by page
	freeCount int
	lender    int // the page whose kin last lent a slot
	loners    Kin
}

// NewSlot returns a slot that holds no entity.
func (s *Snapshot) NewSlot() Slot { return s.takeSlot(&s.loners) }

func (s *Snapshot) takeSlot(kin *Kin) Slot {
	if len(kin.free) == 0 && 2*s.freeCount <= len(s.Nodes)+spareSlots {
		s.addPages(kin)
	}
	for ; len(kin.free) == 0; kin = s.kinOf[s.lender] {
		s.lender = (s.lender + 1) % len(s.kinOf)
	}
	s.freeCount--
	return dense.Pop(&kin.free)
}

// addPages gives a large kin many in a row, which the processor then reads as one run.
func (s *Snapshot) addPages(kin *Kin) {
	pages := min(1+kin.pages/4, mostPagesInARow)
	last := Slot(len(s.Nodes)+pages*pageSlots) - 1
	dense.Reach(&s.Nodes, last)
	dense.Reach(&s.Places, last)
	s.Records.Fit(len(s.Nodes))
	for i := range Slot(pages * pageSlots) {
		kin.free = append(kin.free, last-i)
	}
	for range pages {
		s.kinOf = append(s.kinOf, kin)
	}
	kin.pages, s.freeCount = kin.pages+pages, s.freeCount+pages*pageSlots
}

// FreeSlot takes back a slot that nothing names any more.
func (s *Snapshot) FreeSlot(slot Slot) {
	s.Nodes[slot], s.Places[slot] = Node{}, Place{}
	kin := s.kinOf[slot/pageSlots]
	kin.free, s.freeCount = append(kin.free, slot), s.freeCount+1
}

// Large reports whether the tables by slot have outgrown the caches, so that asking for their memory ahead pays.
func (s *Snapshot) Large() bool { return len(s.Nodes) > 1<<13 }
