package parity

const (
	// MaxRow is the most bytes in a Decoder's row. A shorter one is padded with zeros.
	MaxRow = 128
	// window is how many of the newest rows a Decoder works with.
	window = 32
)

// Decoder is a Solver that keeps the rows too, for a stream of short ones. The zero value knows nothing.
type Decoder struct {
	newest  uint64
	numbers [window]uint64 // of the known rows
	rows    [window][]byte
	solver  Solver
	solved  []uint64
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
		d.solver.DropBefore(last - min(last, window-1))
	}
	return first != 0 && first <= last && d.newest-first < window
}

// AddRow takes a row that came whole. Rows are numbered from 1.
func (d *Decoder) AddRow(number uint64, row []byte) {
	if len(row) > MaxRow || !d.slide(number, number) || d.Row(number) != nil {
		return
	}
	d.keep(number, row)
	d.solver.AddRow(number, row)
	d.keepSolved()
}

// AddSum takes the sum with an index, of the rows from first to last.
func (d *Decoder) AddSum(index uint, first, last uint64, sum []byte) {
	if len(sum) <= MaxRow && d.slide(first, last) {
		d.solver.AddSum(index, first, last, sum, d.Row)
		d.keepSolved()
	}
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

func (d *Decoder) keepSolved() {
	for number, row := d.solver.TakeSolved(); number != 0; number, row = d.solver.TakeSolved() {
		if d.Row(number) == nil {
			var padded [MaxRow]byte
			copy(padded[:], row)
			d.keep(number, padded[:])
			d.solved = append(d.solved, number)
		}
	}
}
