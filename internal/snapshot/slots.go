package snapshot

import "github.com/sightline/sightline/internal/dense"

// Kin are entities that were born with the same components. They take their slots from the same pages, so that the few
// of a large world that move lie together in every table.
type Kin struct{ free []Slot }

const (
	pageSlots = 64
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
		s.addPage(kin)
	}
	for ; len(kin.free) == 0; kin = s.kinOf[s.lender] {
		s.lender = (s.lender + 1) % len(s.kinOf)
	}
	s.freeCount--
	return dense.Pop(&kin.free)
}

func (s *Snapshot) addPage(kin *Kin) {
	first := Slot(len(s.Nodes))
	last := first + pageSlots - 1
	dense.Reach(&s.Nodes, last)
	dense.Reach(&s.Places, last)
	dense.Reach(&s.Glances, last)
	dense.Reach(&s.PublicChangedAt, last)
	dense.Reach(&s.RestChangedAt, last)
	for i := range Slot(pageSlots) {
		kin.free = append(kin.free, last-i)
	}
	s.kinOf, s.freeCount = append(s.kinOf, kin), s.freeCount+pageSlots
	s.Recent(s.Tick).fit(len(s.kinOf))
}

// FreeSlot takes back a slot that nothing names any more.
func (s *Snapshot) FreeSlot(slot Slot) {
	s.Nodes[slot], s.Places[slot] = Node{}, Place{}
	kin := s.kinOf[slot/pageSlots]
	kin.free, s.freeCount = append(kin.free, slot), s.freeCount+1
}
