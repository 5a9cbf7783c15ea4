package sightline

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bridge"
)

// IsGhost reports whether another worker of a cluster simulates e. What this side writes to it is undone: use [Tell].
func (s *Sim) IsGhost(e Entity) bool { return s.node != nil && Get[ecs.Ghost](s, e) != nil }

// clustered is what a Sim has only on a worker or a gateway.
type clustered struct {
	node          bridge.Node
	withoutGhosts map[arche.Mask]*arche.MaskFilter
}

func (s *Sim) queryWithoutGhosts(mask arche.Mask) Query {
	if s.withoutGhosts[mask] == nil {
		s.withoutGhosts[mask] = new(mask.Without(ComponentID[ecs.Ghost](s)))
	}
	s.scene.Flush()
	return s.World.Query(s.withoutGhosts[mask])
}

func (s *Server) roster() bridge.Roster {
	if s.node != nil {
		return s.node
	}
	return s.host
}

// simulate runs the game's systems, unless this is a gateway.
func (s *Server) simulate() error {
	if s.node == nil || s.node.Simulates() {
		if err := s.schedule.Run(s.scene, s.Sim); err != nil {
			return err
		}
	}
	if s.node != nil {
		s.node.BeforeCommit()
	}
	return nil
}

func init() {
	bridge.Open = func(server any) *bridge.Server {
		s := server.(*Server)
		return &bridge.Server{
			Host: s.host, Scene: s.scene, Walls: s.Walls, Capture: s.capture, Audiences: s.audiences, Rewinder: s.rewinder,
			Sight: s.viewers.SightOptions(), Tells: s.tellHandlers(), Misuse: s.misused,
			Join:   func(node bridge.Node) { s.clustered = clustered{node, map[arche.Mask]*arche.MaskFilter{}} },
			SkipTo: func(tick uint64) { s.tick = tick },
		}
	}
}
