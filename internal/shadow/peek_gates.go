package shadow

import "slices"

// maxFences bounds the gates. With more walls than this within its step, an end only sidesteps.
const maxFences = 32

// A gate is a stretch of places that one end of a peek can walk straight to. A line goes through it with its two ends
// on either hand. Every line that an end can get onto goes through one of a few gates: its sidesteps, and its walks
// that just clear a wall.
type gate struct{ right, left vec }

// ahead is positive for the places that a line comes to after the gate.
func (g gate) ahead(place vec) float64 { return place.minus(g.right).cross(g.left.minus(g.right)) }

// addGates returns those of one end.
func (p *peekSearch) addGates(end vec, height, step float64) []gate {
	p.fences = p.fences[:0]
	for _, wall := range p.nearby {
		a, along := wall.a.minus(end), wall.b.minus(wall.a)
		unit := along.unit()
		enter, leave, hit := chord(a.times(-1), step, unit)
		if hit && leave >= 0 && enter <= along.length() && p.shade.walls.segments[wall.slot].spans(height) {
			wall.a, wall.b = a, wall.b.minus(end)
			if enter > 0 {
				wall.a = a.plus(unit.times(enter))
			}
			if leave < along.length() {
				wall.b = a.plus(unit.times(leave))
			}
			p.fences = append(p.fences, wall)
		}
	}
	start := len(p.gates)
	p.gates = append(p.gates, gate{vec{end.x, -p.walk(vec{y: -1}, step)}, vec{end.x, p.walk(vec{y: 1}, step)}})
	for i := 0; i < len(p.fences) && len(p.fences) <= maxFences; i++ {
		right, left := p.fences[i].a, p.fences[i].b
		if right.cross(left) < 0 {
			right, left = left, right
		}
		p.addWalkPast(end, right, -leeway, step)
		p.addWalkPast(end, left, leeway, step)
	}
	return p.gates[start:]
}

// addWalkPast aims at the end of a fence, turned away from it by a small angle.
func (p *peekSearch) addWalkPast(end, corner vec, turn, step float64) {
	const wellPast = 1 + 1e-3
	direction := corner.rotated(vec{1, turn}).unit()
	distance := p.walk(direction, step)
	tip := end.plus(direction.times(distance))
	if distance >= min(step, corner.length()*wellPast) && !slices.Contains(p.gates, gate{end, tip}) { // two fences may share a corner
		p.gates = append(p.gates, gate{end, tip}, gate{tip, end})
	}
}

// walk is how far an end gets in a direction.
func (p *peekSearch) walk(direction vec, step float64) float64 {
	for _, fence := range p.fences {
		if distance, hit := rayHit(direction, fence.a, fence.b); hit {
			step = min(step, distance)
		}
	}
	return step
}
