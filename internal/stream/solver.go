package stream

import (
	"slices"

	"github.com/sightline/sightline/internal/gf256"
)

// solver restores missing symbols from parity, by Gaussian elimination as each packet comes.
type solver struct {
	// equations are in reduced form: each one's first unknown has the factor 1, and is in no other.
	equations []*equation
	spare     []*equation
}

// An equation says that the sum of some missing symbols, each times its factor, is sum.
type equation struct {
	unknowns []unknown // by sequence number
	sum      []byte
}

type unknown struct {
	sequence uint64
	factor   byte
}

// maxEquations bounds the work that a packet can cause. More would wait on a loss that is past repair.
const maxEquations = 96

func (e *equation) find(sequence uint64) (at int, found bool) {
	return slices.BinarySearchFunc(e.unknowns, sequence, func(u unknown, sequence uint64) int { return int(int64(u.sequence - sequence)) })
}

// eliminate cancels other's first unknown.
func (e *equation) eliminate(other *equation) {
	at, found := e.find(other.unknowns[0].sequence)
	if !found {
		return
	}
	factor := e.unknowns[at].factor
	e.sum = addScaled(e.sum, other.sum, factor)
	for _, u := range other.unknowns {
		at, found := e.find(u.sequence)
		if !found {
			e.unknowns = slices.Insert(e.unknowns, at, unknown{sequence: u.sequence})
		}
		e.unknowns[at].factor ^= gf256.Multiply(factor, u.factor)
	}
	e.unknowns = slices.DeleteFunc(e.unknowns, func(u unknown) bool { return u.factor == 0 })
}

func (s *solver) newEquation(sum []byte) *equation {
	if len(s.spare) == 0 {
		s.spare = append(s.spare, &equation{})
	}
	e := s.spare[len(s.spare)-1]
	s.spare, e.unknowns, e.sum = s.spare[:len(s.spare)-1], e.unknowns[:0], append(e.sum[:0], sum...)
	return e
}

// addParity takes a packet's parity. known returns nil for a symbol that is missing.
func (s *solver) addParity(p *packet, known func(sequence uint64) symbol) {
	first := p.sequence + 1 - uint64(p.covers)
	missing := first
	for missing <= p.sequence && known(missing) != nil {
		missing++
	}
	if missing > p.sequence {
		return
	}
	e := s.newEquation(p.payload)
	for sequence := first; sequence <= p.sequence; sequence++ {
		if have, factor := known(sequence), coefficient(p.row, sequence); have != nil {
			e.sum = addScaled(e.sum, have, factor)
		} else {
			e.unknowns = append(e.unknowns, unknown{sequence, factor})
		}
	}
	s.insert(e)
}

func (s *solver) insert(e *equation) {
	for _, other := range s.equations {
		e.eliminate(other)
	}
	if len(e.unknowns) == 0 {
		s.spare = append(s.spare, e)
		return
	}
	factor := gf256.Inverse(e.unknowns[0].factor)
	scale(e.sum, factor)
	for i := range e.unknowns {
		e.unknowns[i].factor = gf256.Multiply(e.unknowns[i].factor, factor)
	}
	for _, other := range s.equations {
		other.eliminate(e)
	}
	if len(s.equations) == maxEquations {
		s.drop(0)
	}
	s.equations = append(s.equations, e)
}

func (s *solver) drop(at int) {
	s.spare = append(s.spare, s.equations[at])
	s.equations = slices.Delete(s.equations, at, at+1)
}

// addSymbol takes one that came late.
func (s *solver) addSymbol(sequence uint64, have symbol) {
	if s.mentions(sequence) {
		e := s.newEquation(have)
		e.unknowns = append(e.unknowns, unknown{sequence, 1})
		s.insert(e)
	}
}

func (s *solver) mentions(sequence uint64) bool {
	return slices.ContainsFunc(s.equations, func(e *equation) bool {
		_, found := e.find(sequence)
		return found
	})
}

// takeSolved returns a restored symbol, with its padding, or nil. It is valid until the solver is next given a packet.
func (s *solver) takeSolved() (sequence uint64, restored symbol) {
	for at, e := range s.equations {
		if len(e.unknowns) == 1 {
			s.drop(at)
			return e.unknowns[0].sequence, e.sum
		}
	}
	return 0, nil
}

// dropBefore forgets the equations that can restore only what is no longer wanted.
func (s *solver) dropBefore(sequence uint64) {
	for at := len(s.equations) - 1; at >= 0; at-- {
		if s.equations[at].unknowns[0].sequence < sequence {
			s.drop(at)
		}
	}
}
