package draw

import (
	"unsafe"

	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/dense"
)

// history remembers one component of all entities. All changes share one log, so that recording a frame writes memory
// in order, and what rests costs nothing.
type history struct {
	form   *blend.Form
	stride uint64   // words in a value
	trails []trail  // by entity id
	latest []uint64 // the values beside them
	log    []change // a ring, whose length is a power of two
	before []uint64 // beside it, the values that the changes replaced
	logged uint64
}

// Changes are numbered from 1.
type trail struct {
	changedAt uint64
	// cursor is the change that the last lookup found, since the next most likely wants it or its successor.
	newest, cursor uint64
	present        bool
}

type change struct {
	tick uint64
	// since is the tick of the change before it, or 0.
	since uint64
	// earlier and later are how far away in the log the entity's neighbouring changes are, or 0.
	earlier, later uint32
	took           uint8 // in ticks; 0 for a step
	wasPresent     bool
}

func newHistory(form *blend.Form) history { return history{form: form, stride: uint64(form.Words())} }

func (h *history) entry(number uint64) *change { return &h.log[number&uint64(len(h.log)-1)] }

func (h *history) isLogged(number uint64) bool {
	return number != 0 && h.logged-number < uint64(len(h.log))
}

func (h *history) replaced(number uint64) unsafe.Pointer {
	return unsafe.Pointer(&h.before[number&uint64(len(h.log)-1)*h.stride])
}

func (h *history) newest(key uint32) unsafe.Pointer {
	return unsafe.Pointer(&h.latest[uint64(key)*h.stride])
}

// start forgets whatever had the key before. A nil value is an absent component, here and in add.
func (h *history) start(key uint32, value unsafe.Pointer) {
	*dense.Reach(&h.trails, key) = trail{present: value != nil}
	dense.Reach(&h.latest, (key+1)*uint32(h.stride))
	if value != nil {
		h.form.Copy(h.newest(key), value)
	}
}

// add records a value as of tick, which left the last so many ticks before. Changes up to oldest may be forgotten.
func (h *history) add(key uint32, value unsafe.Pointer, tick uint64, took uint8, oldest uint64) {
	t := &h.trails[key]
	if len(h.log) == 0 || h.entry(h.logged+1).tick > oldest {
		h.grow()
	}
	h.logged++
	if value == nil || !t.present {
		took = 0
	}
	c := h.entry(h.logged)
	*c = change{tick: tick, took: took, wasPresent: t.present}
	if h.isLogged(t.newest) {
		c.since, c.earlier = t.changedAt, uint32(h.logged-t.newest)
		h.entry(t.newest).later = c.earlier
	}
	t.changedAt, t.newest, t.present = tick, h.logged, value != nil
	h.form.Copy(h.replaced(h.logged), h.newest(key))
	if value != nil {
		h.form.Copy(h.newest(key), value)
	}
}

// grow keeps the numbers of the changes. The new half of the ring stands for forgotten ones, so links to those are cut.
func (h *history) grow() {
	old := *h
	h.log = make([]change, max(64, 2*len(old.log)))
	h.before = make([]uint64, uint64(len(h.log))*h.stride)
	for number := old.logged; old.isLogged(number); number-- {
		c := h.entry(number)
		*c = *old.entry(number)
		if !old.isLogged(number - uint64(c.earlier)) {
			c.since, c.earlier = 0, 0
		}
		h.form.Copy(h.replaced(number), old.replaced(number))
	}
	for i := range h.trails {
		if t := &h.trails[i]; !old.isLogged(t.newest) {
			t.newest, t.cursor = 0, 0
		} else if !old.isLogged(t.cursor) {
			t.cursor = 0
		}
	}
}

// next returns the first change of a key after a tick, or 0.
func (h *history) next(t *trail, tick uint64) uint64 {
	if t.changedAt <= tick || !h.isLogged(t.newest) {
		return 0
	}
	number := t.cursor
	if !h.isLogged(number) {
		number = t.newest
	}
	c := h.entry(number)
	for c.tick <= tick {
		number += uint64(c.later)
		c = h.entry(number)
	}
	for c.since > tick && h.isLogged(number-uint64(c.earlier)) {
		number -= uint64(c.earlier)
		c = h.entry(number)
	}
	t.cursor = number
	return number
}

// read writes a key's value in a view, and reports whether it had the component. It never guesses past either end.
func (h *history) read(key uint32, view View, value unsafe.Pointer) (present bool) {
	t := &h.trails[key]
	number := h.next(t, uint64(int64(view.Tick)))
	if number == 0 {
		h.form.Copy(value, h.newest(key))
		return t.present
	}
	c, to, share := h.entry(number), h.newest(key), 0.0
	if c.later != 0 {
		to = h.replaced(number + uint64(c.later))
	}
	if c.tick <= view.Frame {
		share = blend.Share(view.Tick, c.tick, c.took)
	}
	h.form.Mix(value, h.replaced(number), to, share)
	return c.wasPresent
}
