package sightline

import (
	"fmt"

	"github.com/sightline/sightline/spatial"
)

// NewLayer returns a [Layer]'s ID for an instance, which no other call has returned in the life of this world, on any node of
// a cluster. They count up from 1<<31, so keep the game's own below that. On a cluster it waits for JetStream, and fails
// if that does not answer.
func (s *Server) NewLayer() (spatial.Layer, error) {
	layer, err := s.driver.Layers.New()
	if err != nil {
		return 0, fmt.Errorf("sightline: NewLayer: %w", err)
	}
	return layer, nil
}
