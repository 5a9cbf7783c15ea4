package check

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// A memory is a door or a tower that a player has received. If the frames just before it went out of sight were lost,
// the client rightly remembers an earlier state, or nothing at all.
type memory struct {
	place    sightline.Position
	received bool            // at the last tick
	shownAt  map[fact]uint64 // the last tick at which each state was the player's to know
	heldAt   uint64          // the last tick at which the client was found to have it in sight, or 0
}

type memories map[sightline.Entity]*memory

// note records that a player receives an entity, and returns nil unless it is of a kind that is remembered.
func (ms memories) note(e sightline.Entity, f fact, tick uint64) *memory {
	if f.look.Kind != game.KindDoor && f.look.Kind != game.KindTower {
		return nil
	}
	if ms[e] == nil {
		ms[e] = &memory{place: f.place, shownAt: map[fact]uint64{}}
	}
	ms[e].shownAt[f] = tick
	return ms[e]
}

// stale forgets what the player saw fall, or has seen the place of since, and returns what else is out of sight.
func (ms memories) stale(t *truth, team sightline.TeamID, received map[sightline.Entity]bool) (stale []*memory) {
	for e, m := range ms {
		switch {
		case received[e]:
		case m.received && !t.sim.Alive(e), t.inSight(team, m.place):
			delete(ms, e)
		default:
			stale = append(stale, m)
		}
		m.received = received[e]
	}
	return stale
}

// explains reports whether a stale entity is in a state that the client could last have been told.
func (m *memory) explains(f fact) bool {
	f.stale = false
	at, shown := m.shownAt[f]
	return shown && at >= m.heldAt
}
