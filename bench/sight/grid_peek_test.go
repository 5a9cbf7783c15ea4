package sight

import (
	"math"
	"slices"
)

// peek is the look-ahead's working memory. Its places are from the eye, with x towards the target and y to the left.
type peek struct {
	length, step  float64
	near, hurdles []segment
	walks         [2][]segment // by end; a line has a on its right and b on its left
	corners       []vec
}

// peeks asks whether both ends can move to a clear line. It takes the walls from the cells along the line, and stops at
// one that shuts the whole corridor.
func (g *wallGrid) peeks(from, to vec, step float64) bool {
	line := to.minus(from)
	g.length, g.step, g.near = math.Sqrt(line.dot(line)), step, g.near[:0]
	place := func(p vec) vec { return vec{line.dot(p.minus(from)) / g.length, line.cross(p.minus(from)) / g.length} }
	for y := g.along(min(from.y, to.y) - step); y <= g.along(max(from.y, to.y)+step); y++ {
		enter := from.toward(to, min(max((float64(y*wallCell)-step-from.y)/line.y, 0), 1))
		leave := from.toward(to, min(max((float64((y+1)*wallCell)+step-from.y)/line.y, 0), 1))
		for x := g.along(min(enter.x, leave.x) - step); x <= g.along(max(enter.x, leave.x)+step); x++ {
			for _, wall := range g.walls[y*g.columns+x] {
				w := segment{place(wall.a), place(wall.b)}
				switch right, left := min(w.a.y, w.b.y), max(w.a.y, w.b.y); {
				case right < -step && left > step && w.blocks(vec{}, vec{g.length, 0}):
					return false
				case right <= step && left >= -step:
					g.near = append(g.near, w)
				}
			}
		}
	}
	g.walks[0], g.walks[1] = g.appendWalks(g.walks[0][:0], vec{}), g.appendWalks(g.walks[1][:0], vec{g.length, 0})
	return slices.ContainsFunc(g.walks[0], func(eye segment) bool {
		return slices.ContainsFunc(g.walks[1], func(target segment) bool { return g.joins(eye, target) })
	})
}

// appendWalks appends an end's sidesteps, and its walks towards each place where a wall ends or leaves its step.
func (p *peek) appendWalks(walks []segment, end vec) []segment {
	walks = append(walks, segment{p.walk(end, vec{0, -1}), p.walk(end, vec{0, 1})})
	for _, wall := range p.near {
		a, along := wall.a.minus(end), wall.b.minus(wall.a)
		middle := -a.dot(along) / along.dot(along)
		squared := middle*middle - (a.dot(a)-p.step*p.step)/along.dot(along)
		if squared < 0 {
			continue
		}
		first, last := max(middle-math.Sqrt(squared), 0), min(middle+math.Sqrt(squared), 1)
		for i, turn := 0, math.Copysign(1e-6, a.cross(along)); i < 2 && first < last; i, turn = i+1, -turn {
			corner := a.toward(wall.b.minus(end), [...]float64{first, last}[i])
			tip := p.walk(end, vec{corner.x + turn*corner.y, corner.y - turn*corner.x})
			walks = append(walks, segment{end, tip}, segment{tip, end})
		}
	}
	return walks
}

// walk goes a step in a direction, or as far as the first wall.
func (p *peek) walk(end, direction vec) vec {
	share := p.step / math.Sqrt(direction.dot(direction))
	tip := vec{end.x + direction.x*share, end.y + direction.y*share}
	for _, wall := range p.near {
		if along := wall.b.minus(wall.a); wall.blocks(end, tip) {
			tip = end.toward(tip, wall.a.minus(end).cross(along)/tip.minus(end).cross(along))
		}
	}
	return tip
}

// joins reports whether a line goes from one walk to the other. A line is how far to the left it passes the two ends.
func (p *peek) joins(eye, target segment) bool {
	p.corners = append(p.corners[:0], vec{-p.step, -p.step}, vec{p.step, -p.step}, vec{p.step, p.step}, vec{-p.step, p.step})
	region := p.clip(p.clip(p.clip(p.clip(p.corners, eye.a, 1), eye.b, -1), target.a, 1), target.b, -1)
	p.hurdles = p.hurdles[:0]
	for i := 0; i < len(p.near) && len(region) > 0; i++ {
		if wall := p.near[i]; wall.cutBehind(eye) && wall.cutBehind(segment{target.b, target.a}) {
			p.hurdles = append(p.hurdles, wall)
		}
	}
	return p.threads(region, p.hurdles)
}

// cutBehind reports whether any of the wall is left.
func (s *segment) cutBehind(walk segment) bool {
	a, b := s.a.minus(walk.a).cross(walk.b.minus(walk.a)), s.b.minus(walk.a).cross(walk.b.minus(walk.a))
	if a < 0 && b >= 0 {
		s.a = s.a.toward(s.b, a/(a-b))
	} else if b < 0 && a >= 0 {
		s.b = s.a.toward(s.b, a/(a-b))
	}
	return a >= 0 || b >= 0
}

// threads reports whether some line in a convex region passes each hurdle on one side or the other.
func (p *peek) threads(region []vec, hurdles []segment) bool {
	var area float64
	for i := 2; i < len(region); i++ {
		area += region[i-1].minus(region[0]).cross(region[i].minus(region[0]))
	}
	if area < 1e-12 || len(hurdles) == 0 {
		return area >= 1e-12
	}
	return p.threads(p.clip(p.clip(region, hurdles[0].a, 1), hurdles[0].b, 1), hurdles[1:]) ||
		p.threads(p.clip(p.clip(region, hurdles[0].a, -1), hurdles[0].b, -1), hurdles[1:])
}

func (p *peek) clip(region []vec, end vec, side float64) []vec {
	start := len(p.corners)
	beyond := func(line vec) float64 { return side * (line.x + (line.y-line.x)*end.x/p.length - end.y) }
	for i, corner := range region {
		next := region[(i+1)%len(region)]
		here, there := beyond(corner), beyond(next)
		if here > 0 {
			p.corners = append(p.corners, corner)
		}
		if (here > 0) != (there > 0) {
			p.corners = append(p.corners, corner.toward(next, here/(here-there)))
		}
	}
	return p.corners[start:]
}
