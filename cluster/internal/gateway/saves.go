package gateway

import (
	"errors"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/save"
)

var _ save.Node = stages{}

// CheckAuthority always fails.
func (stages) CheckAuthority(bool) error {
	return errors.New("a gateway has only what its players may see: save and load on a worker")
}

// OnArrival does nothing, since a gateway simulates nothing.
func (stages) OnArrival(func(ecs.Entity)) {}
