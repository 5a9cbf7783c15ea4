package delta

import (
	"cmp"
	"unsafe"

	"github.com/sightline/sightline/internal/dense"
)

// Storer takes rows of one type back to the game's values, a batch at a time.
type Storer struct {
	Layout *Layout
	count  int
	values [BatchSize]unsafe.Pointer
	words  [BatchSize]*uint64
	err    error
}

// Add has a row stored in a value, at the latest by Flush. Neither may move until then. A register's worth past the
// row may be read.
func (s *Storer) Add(value unsafe.Pointer, row Row) {
	s.values[s.count%BatchSize], s.words[s.count%BatchSize] = value, &row[1+s.Layout.fields]
	s.count++
	if s.count == BatchSize {
		s.storeAll()
	}
}

// Flush returns the first error of the plan's Store since it was last called.
func (s *Storer) Flush() (err error) {
	if s.count > 0 {
		s.storeAll()
	}
	err, s.err = s.err, nil
	return err
}

func (s *Storer) wordsOf(n int) []uint64 { return unsafe.Slice(s.words[n], s.Layout.fields) }

func (s *Storer) storeAll() {
	for n := range dense.Ones(s.store()) {
		s.err = cmp.Or(s.err, s.Layout.Plan.Store(s.values[n], s.wordsOf(n)))
	}
	s.count = 0
}
