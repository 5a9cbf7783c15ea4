package input

import "github.com/sightline/sightline/internal/wire"

const (
	// StampBits is the width of the stamp that numbers a client's updates.
	StampBits = 16
	// MissedBits is the width of the count of replies that did not arrive, which wraps.
	MissedBits = 6
)

// Report tells a client what it needs in order to set its clock, and what became of its inputs.
type Report struct {
	// Echoes is set if a reply came in this tick. Echo is then its stamp, and Missed counts the replies that never came.
	Echoes bool
	Echo   uint16
	Missed uint64
	// Lost counts the times that the server has passed over one of this client's inputs.
	Lost uint64
}

// Write takes one bit for a report with nothing to say.
func (report Report) Write(w *wire.Writer) {
	if !w.Flag(report.Echoes || report.Lost > 0) {
		return
	}
	if w.Flag(report.Echoes) {
		w.Put(uint64(report.Echo), StampBits)
		w.Bits(report.Missed, MissedBits)
	}
	w.Uint(report.Lost)
}

// ReadReport reads what Report.Write wrote.
func ReadReport(r *wire.Reader) (report Report, present bool) {
	if !r.Flag() {
		return report, false
	}
	report.Echoes = r.Flag()
	if report.Echoes {
		report.Echo, report.Missed = uint16(r.Bits(StampBits)), r.Bits(MissedBits)
	}
	report.Lost = r.Uint()
	return report, true
}
