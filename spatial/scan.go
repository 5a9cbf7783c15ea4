package spatial

import (
	"slices"

	"github.com/sightline/sightline/internal/dense"
)

// Scan updates views: call Look for each eye of a view, then Update. Each goroutine needs its own.
// The zero value is ready for use.
type Scan struct {
	masks        []maskPair // by block number
	touched      []uint32
	gained, lost []uint32
	marks        dense.Bits // by id; empty between updates
	// fetches counts calls of FetchNear, and fetched has that count for each block.
	fetches uint16
	fetched []uint16

	// These are for the eye in hand. ids wait for the sieve.
	near   []nearBlock
	probes []probe
	rim    []uint32
	ids    []uint32
	keep   []bool
}

type maskPair struct{ now, before uint64 }

// Sieve narrows what an eye finds. It sets keep[i] for each of ids, all at once, so that it can test them in batches.
type Sieve func(ids []uint32, keep []bool)

// Look adds what Index.Within would find. If sieve is not nil it can refuse items; it is not asked about those that an
// earlier eye has seen.
func (s *Scan) Look(ix *Index, eye *Eye, layer Layer, at Point, radius float64, sieve Sieve) {
	if !at.Finite() || !ValidRadius(radius) {
		return
	}
	if !eye.covers(ix, layer, at, radius) {
		s.near = eye.gather(ix, layer, at, radius, s.near)
	}
	dense.Reach(&s.masks, uint32(len(ix.blocks)))
	probes, rim := s.unseen(ix, eye.near)
	c := newCircle(ground(at), radius)
	ix.narrow(probes, rim, &c)
	for i := 0; i < len(probes) && ix.HasSizes(); i++ {
		probes[i].lanes = ix.withSized(probes[i].number, probes[i].lanes, &c) &^ s.masks[probes[i].number].now
	}
	if sieve == nil {
		s.addAll(probes)
	} else {
		s.sift(ix, probes, sieve)
	}
}

// unseen returns the lanes of each block that no earlier eye has seen, and which of them an eye must test.
func (s *Scan) unseen(ix *Index, near []nearBlock) (probes []probe, rim []uint32) {
	s.rim = dense.Spare(s.rim[:0], len(near))
	probes, rim = s.spareProbes(len(near))[:len(near)], s.rim
	count := uint64(0)
	for i, n := range near {
		unseen := ix.blocks[n.number()].live &^ s.masks[n.number()].now
		probes[i], rim[count] = probe{n.number(), unseen}, uint32(i)
		count += uint64(n/onRim) & isSome(unseen)
	}
	return probes, rim[:count]
}

// isSome is 1 for a mask that is not empty, without a branch.
func isSome(mask uint64) uint64 { return (mask | -mask) >> 63 }

// Include adds one item, which must be in the index.
func (s *Scan) Include(ix *Index, id uint32) {
	at := ix.spots[id]
	dense.Reach(&s.masks, at.number())
	s.add(at.number(), at.bit())
}

func (s *Scan) add(number uint32, found uint64) {
	seen := &s.masks[number].now
	if *seen == 0 && found != 0 {
		s.touched = append(s.touched, number)
	}
	*seen |= found
}

// addAll is add for each probe, without a branch.
func (s *Scan) addAll(probes []probe) {
	count, touched := uint64(len(s.touched)), dense.Spare(s.touched, len(probes))
	for _, p := range probes {
		seen := &s.masks[p.number].now
		touched[count] = p.number
		count += isSome(p.lanes) &^ isSome(*seen)
		*seen |= p.lanes
	}
	s.touched = touched[:count]
}

func (s *Scan) sift(ix *Index, probes []probe, sieve Sieve) {
	s.ids = s.ids[:0]
	for _, p := range probes {
		s.ids = appendIDs(s.ids, &ix.contents[p.number].ids, p.lanes)
	}
	if len(s.ids) == 0 {
		return
	}
	s.keep = dense.Roomy(s.keep, len(s.ids))[:len(s.ids)]
	sieve(s.ids, s.keep)
	for i, kept := range s.keep {
		if kept {
			s.Include(ix, s.ids[i])
		}
	}
}

func appendIDs(to []uint32, ids *[lanes]uint32, mask uint64) []uint32 {
	for lane := range dense.Ones(mask) {
		to = append(to, ids[lane])
	}
	return to
}

// Update makes view hold what was looked at since the last Update. The results are valid until the next one.
func (s *Scan) Update(ix *Index, view *View) (gained, lost []uint32) {
	dense.Reach(&s.masks, uint32(len(ix.blocks)))
	s.lost = s.appendLost(s.lost[:0], ix, view)
	if !slices.IsSorted(s.touched) {
		slices.Sort(s.touched)
	}
	// Which blocks have changes is random, so those are first listed without a branch.
	probes, changed, count := dense.Roomy(view.probes, len(s.touched))[:len(s.touched)], s.spareProbes(len(s.touched)), uint64(0)
	for i, number := range s.touched {
		masks := &s.masks[number]
		now, came := masks.now, masks.now&^masks.before
		probes[i], changed[count], *masks = probe{number, now}, probe{number, came}, maskPair{}
		count += isSome(came)
	}
	gained = s.gained[:0]
	for _, came := range changed[:count] {
		gained = appendIDs(gained, &ix.contents[came.number].ids, came.lanes)
	}
	view.probes, view.step = probes, ix.step+1
	s.touched, s.gained = s.touched[:0], gained
	return s.dropTransfers(gained, s.lost)
}

func (s *Scan) spareProbes(count int) []probe {
	s.probes = dense.Spare(s.probes[:0], count)
	return s.probes
}

// appendLost also notes in masks what a view keeps.
func (s *Scan) appendLost(lost []uint32, ix *Index, view *View) []uint32 {
	changed, count := s.spareProbes(len(view.probes)), uint64(0)
	for _, old := range view.probes {
		masks := &s.masks[old.number]
		masks.before = old.lanes & masks.now &^ ix.blocks[old.number].replaced
		changed[count] = probe{old.number, old.lanes &^ masks.before}
		count += isSome(old.lanes &^ masks.before)
	}
	for _, went := range changed[:count] {
		replaced, ids := ix.blocks[went.number].replaced, [2]*[lanes]uint32{&ix.contents[went.number].ids, &ix.formerIDs[went.number]}
		for lane := range dense.Ones(went.lanes) {
			lost = append(lost, ids[replaced>>(lane%lanes)&1][lane%lanes])
		}
	}
	return lost
}

// dropTransfers leaves out the items that are in both lists, which only changed lane.
func (s *Scan) dropTransfers(gained, lost []uint32) (came, went []uint32) {
	if len(gained) == 0 || len(lost) == 0 {
		return gained, lost
	}
	came, went = gained[:0], lost[:0]
	for _, id := range lost {
		s.marks.Add(id)
	}
	for _, id := range gained {
		if s.marks.Has(id) {
			s.marks.Remove(id)
		} else {
			came = append(came, id)
		}
	}
	for _, id := range lost {
		if s.marks.Has(id) {
			s.marks.Remove(id)
			went = append(went, id)
		}
	}
	return came, went
}
