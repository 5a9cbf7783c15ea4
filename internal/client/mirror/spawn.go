package mirror

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
)

// spawner brings into the world the entities that a frame has made whole, and writes new links.
type spawner struct {
	parts
	writer          *Writer
	linked, subtree []LocalID
	components      []ecs.ID
}

func (s *spawner) spawn() {
	state := s.state
	// The order of ids is that of age or distance. The frame's is that of urgency.
	s.linked = s.linked[:0]
	for _, link := range state.links {
		s.linked = append(s.linked, link.id)
	}
	slices.SortFunc(s.linked, s.compare)
	for _, id := range s.linked {
		s.showFrom(id)
	}
	for _, id := range state.unshown {
		if state.remotes[id].known && state.remotes[id].leaving == frame.Change {
			s.showFrom(id)
		}
	}
	state.unshown = state.unshown[:0]
	for id := range state.Placed() {
		state.refs.unsettle(state.remotes[id].net)
	}
	for _, id := range state.shown {
		s.writer.writeLink(id)
		for i := range state.columns {
			if c := &state.columns[i]; !s.entities.IsClaimed(id) || !s.writer.isAhead(id, c) {
				s.writer.write(id, c)
			}
		}
	}
	for _, link := range state.links {
		if s.entities.isOld(link.id) {
			s.writer.writeLink(link.id)
		}
	}
	for _, id := range state.revived {
		if s.entities.isOld(id) && !s.hooks.Holding {
			s.scene.Drop(s.entities.Held(id), s.scene.IDs.Stale)
		}
	}
}

func (s *spawner) compare(a, b LocalID) int {
	return cmp.Compare(s.state.remotes[a].net, s.state.remotes[b].net)
}

// canShow reports whether an id is not in the world, and may enter it.
func (s *spawner) canShow(id LocalID) bool {
	r, above := &s.state.remotes[id], s.state.tree.Parent(id)
	return !s.entities.isAlive(id) && !r.orphan && !r.partial && (above == 0 || s.entities.isAlive(above))
}

// showFrom makes entities for an id and for all that waited beneath it, if its parent is in the world.
func (s *spawner) showFrom(id LocalID) {
	if !s.canShow(id) {
		return
	}
	s.subtree = s.state.tree.AppendSubtree(s.subtree[:0], id)
	for _, id := range s.subtree {
		if s.state.remotes[id].keyed && s.canShow(id) {
			s.claim(id)
		}
		switch {
		case s.entities.isNew(id):
		case s.entities.isAlive(id):
			s.writer.writeLink(id)
		case s.canShow(id):
			s.entities.bind(id, s.newEntity(id), false)
		}
	}
}

func (s *spawner) newEntity(id LocalID) ecs.Entity {
	s.components = append(s.components[:0], s.scene.IDs.Replicated)
	for i := range s.state.columns {
		if c := &s.state.columns[i]; !c.Stored && c.has(id) {
			s.components = append(s.components, s.writer.Component(c.Column))
		}
	}
	if s.state.remotes[id].stale {
		s.components = append(s.components, s.scene.IDs.Stale)
	}
	return s.scene.World.NewEntity(s.components...)
}

// claim pairs pieces by age: ids that come together are given out oldest first.
func (s *spawner) claim(root LocalID) {
	ids := slices.DeleteFunc(s.state.tree.AppendChildren(nil, root), func(id LocalID) bool {
		return !s.state.remotes[id].piece || s.entities.isAlive(id)
	})
	slices.SortFunc(ids, s.compare)
	var prefab ecs.PrefabID
	if words := s.state.Words(root, s.state.schema.Prefab); words != nil {
		prefab = ecs.PrefabID(words[0])
	}
	for i, e := range s.hooks.Claimer.Claim(s.state.remotes[root].key, prefab, len(ids)) {
		if i == 0 {
			s.entities.bind(root, e, true)
		} else {
			s.entities.bind(ids[i-1], e, true)
		}
	}
}
