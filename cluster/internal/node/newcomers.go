package node

import (
	"context"
	"fmt"

	"github.com/sightline/sightline/ecs"
)

// mostMisses is how many ids that are no player's a node asks JetStream about in one tick.
const mostMisses = 8

// lookUps counts the misses of a tick.
type lookUps struct {
	tick   uint64
	misses int
}

// LookUp asks JetStream about an id that the directory lacks, and waits for the answer. Another node may have added that
// player a moment ago, and a hide from them must not be dropped.
func (s *Sessions) LookUp(id ecs.PlayerID) {
	if s.directory.Players[id] != nil || id == 0 || id == ecs.AbsentPlayer || !s.store.Connection.Connected() {
		return
	}
	if s.lookUps.tick != s.clock.Tick {
		s.lookUps = lookUps{tick: s.clock.Tick}
	}
	if _, left := s.directory.departed[id]; left || s.lookUps.misses >= mostMisses {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), min(s.store.Lease/4, DefaultLease))
	defer cancel()
	switch stored, err := s.store.Values.Get(ctx, sessionKey(id)); {
	case err != nil:
		s.lookUps.misses = mostMisses
		s.report(fmt.Errorf("looking for player %d: %w", id, err))
	case len(stored.Value) == 0:
		s.lookUps.misses++
	default:
		s.Follow(id, stored)
	}
}
