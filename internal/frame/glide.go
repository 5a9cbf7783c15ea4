package frame

import (
	"fmt"
	"math"

	"github.com/sightline/sightline/internal/wire"
)

const (
	// MaxGlide is the most ticks for which an entity is drawn on its way to one update.
	MaxGlide = 32
	// ViewSteps is how finely a client divides the time between two ticks, when it draws.
	ViewSteps = 256

	ageBits = 5
)

// ReadAge reads the end of a Head: how many ticks an update spans, from 1 to MaxGlide.
func ReadAge(r *wire.Reader) uint8 { return uint8(r.Bits(ageBits)) + 1 }

// A Gap lies between two frames that a client applied in a row.
type Gap struct{ After, Before uint64 }

// MaxGaps is how many one reply tells of.
const MaxGaps = 4

// Drawing starts each reply of a client that draws. It has what the server needs to draw the same.
type Drawing struct {
	// TeleportSpeed is 0 for the default.
	TeleportSpeed float32
	// Gaps are the recent ones, which end by the acked tick.
	Gaps []Gap
}

// Write counts ticks back from the acked one.
func (d *Drawing) Write(w *wire.Writer, acked uint64) {
	if w.Flag(d.TeleportSpeed != 0) {
		w.Bits(uint64(math.Float32bits(d.TeleportSpeed)), 32)
	}
	for _, gap := range d.Gaps {
		if gap.Before <= acked {
			w.Flag(true)
			w.Uint(acked - gap.Before)
			w.Uint(gap.Before - gap.After)
		}
	}
	w.Flag(false)
}

// Read takes a speed that is not above 0 for the default.
func (d *Drawing) Read(r *wire.Reader, acked uint64) {
	d.TeleportSpeed, d.Gaps = 0, d.Gaps[:0]
	if r.Flag() {
		if speed := math.Float32frombits(uint32(r.Bits(32))); speed > 0 {
			d.TeleportSpeed = speed
		}
	}
	for r.Flag() {
		if len(d.Gaps) == MaxGaps {
			r.Fail(fmt.Errorf("a reply tells of more than %d gaps", MaxGaps))
			return
		}
		before := acked - r.Uint()
		d.Gaps = append(d.Gaps, Gap{before - min(before, r.Uint()), before})
	}
}
