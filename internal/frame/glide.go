package frame

import (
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

// WriteAge appends how many ticks an update spans, from 1 to MaxGlide.
func WriteAge(w *wire.Writer, age uint8) { w.Put(uint64(age-1), ageBits) }

// ReadAge reads what WriteAge wrote.
func ReadAge(r *wire.Reader) uint8 { return uint8(r.Bits(ageBits)) + 1 }

// WriteTeleportSpeed starts the reply of a client that draws. 0 stands for the default.
func WriteTeleportSpeed(w *wire.Writer, speed float32) {
	if w.Flag(speed != 0) {
		w.Bits(uint64(math.Float32bits(speed)), 32)
	}
}

// ReadTeleportSpeed reads what WriteTeleportSpeed wrote. Whatever is not above 0 counts as 0.
func ReadTeleportSpeed(r *wire.Reader) float32 {
	if r.Flag() {
		if speed := math.Float32frombits(uint32(r.Bits(32))); speed > 0 {
			return speed
		}
	}
	return 0
}
