// Package parity repairs lost rows of a numbered stream from weighted sums of recent rows: a sliding-window erasure code.
// Any n sums stand in for about any n lost rows among theirs, whichever packets brought them.
package parity

import (
	"slices"

	"github.com/sightline/sightline/internal/gf256"
)

const (
	// MaxRow is the most bytes in a row. A shorter one is padded with zeros.
	MaxRow = 128
	// window is how many of the newest rows a Decoder works with.
	window = 32
)

// Weight is that of a row in a sum. The weights form a Cauchy matrix, so sums with different numbers are independent.
func Weight(sum uint, row uint64) byte {
	return gf256.Inverse(byte(window+sum%(256-window)) ^ byte(row%window))
}

// Decoder is the receiving end. The zero value knows nothing.
type Decoder struct {
	newest  uint64
	numbers [window]uint64 // of the known rows
	rows    [window][]byte
	// equations are in reduced echelon form, and the pivot of each is its oldest row.
	equations []equation
	solved    []uint64
}

// An equation says that the rows that are still unknown, each times its weight, add up to sum.
type equation struct {
	pivot   uint64
	weights [window]byte
	sum     [MaxRow]byte
}

func (e *equation) weight(row uint64) byte { return e.weights[row%window] }

// eliminate takes the pivot of another equation out of e.
func (e *equation) eliminate(other *equation) {
	if factor := e.weight(other.pivot); factor != 0 {
		AddScaled(e.weights[:], other.weights[:], factor)
		AddScaled(e.sum[:], other.sum[:], factor)
	}
}

// Row returns nil for one that is not known. It is valid until the next Add.
func (d *Decoder) Row(number uint64) []byte {
	if d.numbers[number%window] != number || number == 0 {
		return nil
	}
	return d.rows[number%window]
}

// Forget makes a row unknown again.
func (d *Decoder) Forget(number uint64) {
	if d.Row(number) != nil {
		d.numbers[number%window] = 0
	}
}

// slide makes last the newest row unless a newer is known, and reports whether first is within the window.
func (d *Decoder) slide(first, last uint64) bool {
	if last > d.newest {
		d.newest = last
		d.equations = slices.DeleteFunc(d.equations, func(e equation) bool { return last-e.pivot >= window })
	}
	return first != 0 && first <= last && d.newest-first < window
}

// AddRow takes a row that came whole. Rows are numbered from 1.
func (d *Decoder) AddRow(number uint64, row []byte) {
	if len(row) > MaxRow || !d.slide(number, number) || d.Row(number) != nil {
		return
	}
	if !slices.ContainsFunc(d.equations, func(e equation) bool { return e.weight(number) != 0 }) {
		d.keep(number, row)
		return
	}
	var e equation
	e.weights[number%window] = 1
	copy(e.sum[:], row)
	d.solve(&e)
}

// AddSum takes the sum with a number, of the rows from first to last.
func (d *Decoder) AddSum(number uint, first, last uint64, sum []byte) {
	if len(sum) > MaxRow || !d.slide(first, last) {
		return
	}
	var e equation
	copy(e.sum[:], sum)
	for i := range last - first + 1 {
		if row := d.Row(first + i); row != nil {
			AddScaled(e.sum[:], row, Weight(number, first+i))
		} else {
			e.weights[(first+i)%window] = Weight(number, first+i)
		}
	}
	d.solve(&e)
}

// TakeSolved lists the rows that sums have given since the last call.
func (d *Decoder) TakeSolved() []uint64 {
	solved := d.solved
	d.solved = d.solved[:0]
	return solved
}

func (d *Decoder) keep(number uint64, row []byte) {
	d.numbers[number%window], d.rows[number%window] = number, append(d.rows[number%window][:0], row...)
}

// solve is one step of Gauss-Jordan elimination.
func (d *Decoder) solve(e *equation) {
	for i := range d.equations {
		e.eliminate(&d.equations[i])
	}
	if e.weights == [window]byte{} {
		return
	}
	for e.pivot = d.newest - (window - 1); e.weight(e.pivot) == 0; {
		e.pivot++
	}
	factor := gf256.Inverse(e.weight(e.pivot))
	scale(e.weights[:], factor)
	scale(e.sum[:], factor)
	for i := range d.equations {
		d.equations[i].eliminate(e)
	}
	d.equations = slices.DeleteFunc(append(d.equations, *e), d.keepIfSolved)
}

func (d *Decoder) keepIfSolved(e equation) bool {
	e.weights[e.pivot%window] = 0
	if e.weights != [window]byte{} {
		return false
	}
	d.keep(e.pivot, e.sum[:])
	d.solved = append(d.solved, e.pivot)
	return true
}
