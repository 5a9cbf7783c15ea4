package sightline

import (
	"errors"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bridge"
)

// IsGhost reports whether another worker of a cluster simulates e. What this side writes to it is undone: use [Tell].
func (s *Sim) IsGhost(e Entity) bool { return s.node != nil && Get[ecs.Ghost](s, e) != nil }

// elsewhere reports an entity that another worker may simulate: a ghost, or one that is too far away to be one.
func (s *Sim) elsewhere(e Entity) bool { return s.tooFar(e) || s.IsGhost(e) }

func (s *Sim) tooFar(e Entity) bool { return s.node != nil && s.node.Absent(e) }

var errTooFar = errors.New("it is too far away to be a ghost, so the write is dropped: use Tell")

func (s *Server) roster() bridge.Roster {
	if s.node != nil {
		return s.node
	}
	return s.host
}

func init() {
	bridge.Open = func(server any) *bridge.Server {
		s := server.(*Server)
		return &bridge.Server{
			Host: s.host, Scene: s.scene, Walls: s.Walls, Capture: s.capture, Audiences: s.audiences, Rewinder: s.rewinder,
			Sight: s.viewers.SightOptions(), Tells: s.tells, Misuse: s.misused,
			Join:   func(node bridge.Node) { s.node, s.ghost = node, ComponentID[ecs.Ghost](s) },
			SkipTo: func(tick uint64) { s.tick = tick },
		}
	}
}
