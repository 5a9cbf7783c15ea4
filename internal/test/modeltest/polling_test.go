package modeltest

import "bytes"

// A shape's value is rounded on its way, so the number that built it cannot be read back. Instead the client's bytes
// are watched, and each change must agree with a value that the player was meant to know just then.

// readShape returns the fact that the client's component stands for. If the component has changed, that must be
// of the tick oldest or a later one.
func (c *client) readShape(e entity, k, oldest int) fact {
	held, kind := c.told[e], &c.game.kinds[k]
	now := kind.shape.bytes(c.World, e)
	switch {
	case now == nil:
		return fact{}
	case held.facts[k].Present && bytes.Equal(now, held.bytes[k]):
		return held.facts[k]
	}
	held.bytes[k] = append(held.bytes[k][:0], now...)
	var newest fact
	for tick := c.frame(); tick >= oldest; tick-- {
		s := c.at(tick, held.label)
		if s == nil || !s.Facts[k].Present {
			continue
		}
		if kind.shape.agrees(now, s.Facts[k].Value) {
			return s.Facts[k]
		}
		if !newest.Present {
			newest = s.Facts[k]
		}
	}
	c.failf("the %s of entity %d (its to know: %v) became %s", kind.name, held.label, newest.Present, kind.shape.describe(now, newest.Value))
	return fact{}
}

// poll stands in for the callbacks, which cannot be given a type that is made at run time. One update may
// have applied several frames.
func (c *client) poll() {
	for e, held := range c.told {
		for k := range c.game.kinds {
			if c.game.kinds[k].listen == nil {
				held.facts[k] = c.readShape(e, k, c.polledAt+1)
			}
		}
	}
	c.polledAt = c.frame()
}

// holds reports whether the client's copy is as good as a fact.
func (c *client) holds(held *copyOf, k int, want fact) bool {
	shape := c.game.kinds[k].shape
	return held.facts[k] == want || shape != nil && held.facts[k].Present && want.Present && shape.agrees(held.bytes[k], want.Value)
}
