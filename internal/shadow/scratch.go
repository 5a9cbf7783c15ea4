package shadow

import "sync"

// shadeScratch is working memory for one call. It is pooled because there are many more Shades than goroutines.
type shadeScratch struct {
	slots   []Slot
	numbers []float64
	row     []uint64
	corners []vec
	// nearby are the walls that can matter to a peek, and fences the parts of them within a step of one end.
	nearby, fences, hurdles []hurdle
	gates                   []gate
	shadows                 []wallShadow
	sweep                   sweep
	placed                  []placedWall
	batch                   lineBatch
}

var shadeScratches = sync.Pool{New: func() any { return new(shadeScratch) }}

func borrowShadeScratch() *shadeScratch { return shadeScratches.Get().(*shadeScratch) }

func (s *shadeScratch) release() { shadeScratches.Put(s) }
