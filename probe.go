package sightline

import "github.com/sightline/sightline/internal/probe"

// Probe is for package inspect. Games have no use for it.
func (s *Server) Probe() probe.Probe {
	return probe.Probe{Scene: s.scene, Snap: s.snap, Viewers: s.viewers, Audiences: s.audiences}
}
