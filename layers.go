package sightline

import (
	"fmt"

	"github.com/sightline/sightline/spatial"
)

// NewLayer returns a fresh ID for a [Layer], such as a dungeon instance needs. It never returns the same one twice in the
// life of a world, on any node of a cluster. The IDs count up from 1<<31, so keep your own below that. [Sim.Load]
// renumbers those of a save that are in use. In a cluster it waits for JetStream, and fails if that does not answer.
func (s *Server) NewLayer() (spatial.Layer, error) {
	layer, err := s.driver.Layers.New()
	if err != nil {
		return 0, fmt.Errorf("sightline: NewLayer: %w", err)
	}
	return layer, nil
}
