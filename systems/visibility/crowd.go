package visibility

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// minCrowd is how many sources a group needs for them to be quicker together than one by one.
const minCrowd = 32

// A sourceCrowd is the sources of a large group, as a spatial.Crowd takes them.
type sourceCrowd struct {
	spatial.Crowd
	// stands lie beside the group's sources, and are far smaller. One that needs more than its radius has the id 0.
	stands []spatial.Stand
	others []int
	held   func(slot) bool // whether the margin applies
}

// updateCrowd follows a source that was added, changed, or moved to this index.
func (s *sight) updateCrowd(g *group, index int) {
	if g.crowd == nil {
		if len(g.sources) >= minCrowd {
			g.crowd = &sourceCrowd{held: func(top slot) bool { return g.view.Has(&s.index, top) && s.softens(top) }}
			for i := range g.sources {
				s.updateCrowd(g, i)
			}
		}
		return
	}
	from, stand := &g.sources[index], dense.Reach(&g.crowd.stands, uint32(index))
	*stand = (spatial.Stand{ID: from.top, Radius: from.Radius})
	if from.Sphere || from.Angle != 0 {
		stand.ID = 0
	}
	s.followLayer(g, from)
}

func (s *sight) followLayer(g *group, from *source) {
	if layer := s.snap.Places[from.top].Layer; from.layer != layer {
		g.leftLayers, from.layer = append(g.leftLayers, from.layer), layer
	}
}

// lookFromAll looks through each of a group's sources.
func (t *thread) lookFromAll(g *group) {
	c := g.crowd
	if c == nil || t.walls.Len() > 0 || t.options.Test != nil {
		if len(g.sources) > 1 && t.walls.Len() > 0 {
			t.seeOwnTops(g)
		}
		for i := range g.sources {
			t.look(g, &g.sources[i])
		}
		return
	}
	for i := 0; i < len(g.sources) && t.snap.Relayered.Len() > 0; i++ {
		t.followLayer(g, &g.sources[i])
	}
	c.others = c.Muster(&t.index, c.stands[:len(g.sources)], c.others[:0])
	t.scan.LookFrom(&t.index, &c.Crowd, 0, nil)
	if t.options.Margin > 0 {
		t.scan.LookFrom(&t.index, &c.Crowd, t.options.Margin, c.held)
	}
	for _, i := range c.others {
		t.look(g, &g.sources[i])
	}
}
