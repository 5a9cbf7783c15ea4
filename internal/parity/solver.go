package parity

import "slices"

// Solver restores missing rows, by Gaussian elimination as each sum comes. The zero value knows of none.
type Solver struct {
	// equations are in reduced form: each one's first unknown has the factor 1, and is in no other.
	equations []*equation
	spare     []*equation
}

// An equation says that the sum of some missing rows, each times its factor, is sum.
type equation struct {
	unknowns []unknown // by number
	sum      []byte
}

type unknown struct {
	number uint64
	factor byte
}

// maxEquations bounds the work that a sum can cause. More would wait on a loss that is past repair.
const maxEquations = 96

func (e *equation) find(number uint64) (at int, found bool) {
	return slices.BinarySearchFunc(e.unknowns, number, func(u unknown, number uint64) int { return int(int64(u.number - number)) })
}

// eliminate cancels other's first unknown.
func (e *equation) eliminate(other *equation) {
	at, found := e.find(other.unknowns[0].number)
	if !found {
		return
	}
	factor := e.unknowns[at].factor
	e.sum = AddScaled(e.sum, other.sum, factor)
	for _, u := range other.unknowns {
		at, found := e.find(u.number)
		if !found {
			e.unknowns = slices.Insert(e.unknowns, at, unknown{number: u.number})
		}
		e.unknowns[at].factor ^= multiply(factor, u.factor)
	}
	e.unknowns = slices.DeleteFunc(e.unknowns, func(u unknown) bool { return u.factor == 0 })
}

func (s *Solver) newEquation(sum []byte) *equation {
	if len(s.spare) == 0 {
		s.spare = append(s.spare, &equation{})
	}
	e := s.spare[len(s.spare)-1]
	s.spare, e.unknowns, e.sum = s.spare[:len(s.spare)-1], e.unknowns[:0], append(e.sum[:0], sum...)
	return e
}

// AddSum takes the sum with an index, of the rows from first to last. known returns nil for a row that is missing.
func (s *Solver) AddSum(index uint, first, last uint64, sum []byte, known func(number uint64) []byte) {
	missing := first
	for missing < last && known(missing) != nil {
		missing++
	}
	if known(missing) != nil {
		return
	}
	e := s.newEquation(sum)
	for offset := range last - first + 1 {
		number := first + offset
		if have, factor := known(number), Weight(index, number); have != nil {
			e.sum = AddScaled(e.sum, have, factor)
		} else {
			e.unknowns = append(e.unknowns, unknown{number, factor})
		}
	}
	s.insert(e)
}

func (s *Solver) insert(e *equation) {
	for _, other := range s.equations {
		e.eliminate(other)
	}
	if len(e.unknowns) == 0 {
		s.spare = append(s.spare, e)
		return
	}
	factor := inverse(e.unknowns[0].factor)
	scale(e.sum, factor)
	for i := range e.unknowns {
		e.unknowns[i].factor = multiply(e.unknowns[i].factor, factor)
	}
	for _, other := range s.equations {
		other.eliminate(e)
	}
	if len(s.equations) == maxEquations {
		s.drop(0)
	}
	s.equations = append(s.equations, e)
}

func (s *Solver) drop(at int) {
	s.spare = append(s.spare, s.equations[at])
	s.equations = slices.Delete(s.equations, at, at+1)
}

// AddRow takes one that came late.
func (s *Solver) AddRow(number uint64, have []byte) {
	if s.Mentions(number) {
		e := s.newEquation(have)
		e.unknowns = append(e.unknowns, unknown{number, 1})
		s.insert(e)
	}
}

// Mentions reports whether some sum has a missing row in it.
func (s *Solver) Mentions(number uint64) bool {
	return slices.ContainsFunc(s.equations, func(e *equation) bool {
		_, found := e.find(number)
		return found
	})
}

// TakeSolved returns a restored row, with zeros after it up to the longest in its sums, or the number 0. The row is valid
// until the next Add.
func (s *Solver) TakeSolved() (number uint64, restored []byte) {
	for at, e := range s.equations {
		if len(e.unknowns) == 1 {
			s.drop(at)
			return e.unknowns[0].number, e.sum
		}
	}
	return 0, nil
}

// DropBefore forgets the equations that can restore only what is no longer wanted.
func (s *Solver) DropBefore(number uint64) {
	for at := len(s.equations) - 1; at >= 0; at-- {
		if s.equations[at].unknowns[0].number < number {
			s.drop(at)
		}
	}
}
