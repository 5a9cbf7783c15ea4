package ecs

import (
	"context"
	"fmt"
	"time"
)

// Schedule runs systems in the order in which they were added.
type Schedule[Context any] struct{ systems []func(Context) }

// A scene holds the changes that wait for a query to end.
type scene interface {
	BeforeSystem()
	Flush()
	ResolvePlaceholders()
}

// Add appends a system.
func (s *Schedule[Context]) Add(system func(Context)) { s.systems = append(s.systems, system) }

// Len counts the systems.
func (s *Schedule[Context]) Len() int { return len(s.systems) }

// Run runs each system once. After each, it makes the changes that the system's queries held up, and
// gives the next system entities in the place of placeholders.
func (s *Schedule[Context]) Run(world *World, scene scene, with Context) error {
	for _, system := range s.systems {
		scene.BeforeSystem()
		system(with)
		if world.IsLocked() {
			return ErrQueryOpen
		}
	}
	scene.Flush()
	scene.ResolvePlaceholders()
	return nil
}

// maxCatchUp is how far RunAtRate may fall behind before it gives up the time, rather than race through it.
const maxCatchUp = 250 * time.Millisecond

// RunAtRate calls tick so many times a second, until it fails or ctx ends. The end of ctx is no error.
func RunAtRate(ctx context.Context, perSecond int, tick func() error) error {
	if perSecond < 1 {
		return fmt.Errorf("the rate is %d a second, but must be 1 or more", perSecond)
	}
	period, timer := time.Second/time.Duration(perSecond), time.NewTimer(0)
	defer timer.Stop()
	for due := time.Now(); ctx.Err() == nil; {
		if err := tick(); err != nil {
			return err
		}
		due = due.Add(period)
		if time.Since(due) > maxCatchUp {
			due = time.Now()
		}
		timer.Reset(time.Until(due))
		select {
		case <-ctx.Done():
		case <-timer.C:
		}
	}
	return nil
}
