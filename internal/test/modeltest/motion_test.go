package modeltest

// course is how a thing changes in each tick: the units that it moves, and what is added to the numbers of its values.
type course struct{ x, y, pace int }

// anywhere returns the units of a distance below so many metres.
func (g *game) anywhere(metres int) int {
	return g.random.IntN(metres*unitsPerMetre/g.grain) * g.grain
}

func (g *game) moveTo(t *thing, to pose) {
	if t.facts[position].Present || !g.isStuck(position) {
		t.facts[position] = fact{Present: true, Value: to.number()}
		g.write(t, position, t.facts[position])
	}
}

func (t *thing) pose() pose { return poseOf(t.facts[position].Value) }

func (g *game) jump(t *thing) {
	g.moveTo(t, pose{g.anywhere(g.side), g.anywhere(g.side), t.pose().phase})
}

// gather crowds most entities into one place, or scatters them, so that the index's blocks split and merge.
func (g *game) gather() {
	x, y, spread, side := g.anywhere(g.side), g.anywhere(g.side), oneOf(g, 1, 8, g.side, g.side), g.side*unitsPerMetre
	for _, t := range g.living {
		if !g.oneIn(8) {
			g.moveTo(t, pose{(x + g.anywhere(spread)) % side, (y + g.anywhere(spread)) % side, t.pose().phase})
		}
	}
}

// drift has a quarter of all things keep a course for a while, as a frame's predictions expect, and an eighth change it
// in every tick.
func (g *game) drift() {
	for _, t := range g.living {
		switch {
		case t.label%8 == 0, t.label%4 == 1 && g.oneIn(10):
			g.steer(t)
		case t.label%4 != 1:
			continue
		}
		g.advance(t)
	}
}

func (g *game) steer(t *thing) {
	speed := func() int {
		forward, back := g.anywhere(2), g.anywhere(2)
		return (forward - back) * oneOf(g, 0, 1, 1, 1)
	}
	t.course = course{speed(), speed(), oneOf(g, 0, 1, 1, 1, 2, 5)}
	if g.oneIn(6) {
		t.course = course{}
	}
}

func (g *game) advance(t *thing) {
	bounce := func(at int, speed *int) int {
		if next := at + *speed; next < 0 || next > g.side*unitsPerMetre {
			*speed = -*speed
		}
		return at + *speed
	}
	if at := t.pose(); t.facts[position].Present {
		g.moveTo(t, pose{bounce(at.x, &t.course.x), bounce(at.y, &t.course.y), at.phase + t.course.pace})
	}
	for k, restless := range g.restless {
		if f := &t.facts[k]; restless && f.Present && t.course.pace > 0 {
			f.Value += int64(t.course.pace)
			g.write(t, k, *f)
		}
	}
}
