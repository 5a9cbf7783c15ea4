// Package peak follows the worst recent delay of a link.
package peak

const (
	// peakWindow is how many updates a slow packet is remembered for, at least.
	peakWindow = 128
	// A peak is forgotten at once when calmSamples in a row lie calmDrop beneath it: a stall is over.
	calmSamples, calmDrop = 16, 8
)

// Peak is the largest sample of the last one to two windows.
type Peak struct {
	current, previous int64
	since             uint64
	known             bool
	calm              int
	calmPeak          int64
}

// Add takes the sample of an update.
func (p *Peak) Add(sample int64, update uint64) {
	p.calm++
	if sample > p.Value()-calmDrop {
		p.calm = 0
	} else if p.calm == 1 || sample > p.calmPeak {
		p.calmPeak = sample
	}
	switch {
	case !p.known || update-p.since >= 2*peakWindow:
		*p = Peak{current: sample, previous: sample, since: update, known: true}
	case p.calm == calmSamples:
		*p = Peak{current: p.calmPeak, previous: p.calmPeak, since: update, known: true}
	case update-p.since >= peakWindow:
		p.previous, p.current, p.since = p.current, sample, update
	default:
		p.current = max(p.current, sample)
	}
}

// Known reports whether there has been a sample.
func (p *Peak) Known() bool { return p.known }

// Value is 0 before the first sample.
func (p *Peak) Value() int64 { return max(p.current, p.previous) }
