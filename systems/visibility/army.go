package visibility

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// armySize is how many sources a group needs for them to be quicker together than one by one.
const armySize = 32

// An army is the sources of a large group, as a spatial.Crowd takes them.
type army struct {
	crowd spatial.Crowd
	// stands lie beside the group's sources, and are far smaller. One that needs more than its radius has the id 0.
	stands []spatial.Stand
	others []int
	held   func(slot) bool // whether the margin applies
}

// enlist follows a source that was added, changed, or moved to this index.
func (s *sight) enlist(g *group, index int) {
	if g.army == nil {
		if len(g.sources) >= armySize {
			g.army = &army{held: func(top slot) bool { return g.view.Has(&s.index, top) && s.softens(top) }}
			for i := range g.sources {
				s.enlist(g, i)
			}
		}
		return
	}
	from, stand := &g.sources[index], dense.Reach(&g.army.stands, uint32(index))
	*stand = (spatial.Stand{ID: from.top, Radius: from.Radius})
	if from.Sphere || from.Angle != 0 {
		stand.ID = 0
	}
	s.followLayer(g, from)
}

func (s *sight) followLayer(g *group, from *source) {
	if layer := s.snap.Places[from.top].Layer; from.layer != layer {
		g.forsaken, from.layer = append(g.forsaken, from.layer), layer
	}
}

// lookFromAll looks through each of a group's sources.
func (t *thread) lookFromAll(g *group) {
	a := g.army
	if a == nil || t.walls.Len() > 0 || t.options.Test != nil {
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
	a.others = a.crowd.Muster(&t.index, a.stands[:len(g.sources)], a.others[:0])
	t.scan.LookFrom(&t.index, &a.crowd, 0, nil)
	if t.options.Margin > 0 {
		t.scan.LookFrom(&t.index, &a.crowd, t.options.Margin, a.held)
	}
	for _, i := range a.others {
		t.look(g, &g.sources[i])
	}
}
