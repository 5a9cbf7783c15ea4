package game

import "github.com/sightline/sightline"

// Matches follow each other by the clock, so the workers of a cluster and the clients all agree on them with no message.
// The team whose bases hold more gems at the end has won, and the score stands through the break.
const (
	MatchTicks = 180 * TickRate
	BreakTicks = 10 * TickRate
)

// MatchClock reports whether a tick is in the break after a match, and how many ticks the match or the break has left.
func MatchClock(tick uint64) (over bool, left uint64) {
	played := tick % (MatchTicks + BreakTicks)
	if played < MatchTicks {
		return false, MatchTicks - played
	}
	return true, MatchTicks + BreakTicks - played
}

// awaitNextMatch sets the timer of a hero or a base.
func awaitNextMatch(sim *sightline.Sim, e sightline.Entity) {
	const period = MatchTicks + BreakTicks
	sightline.Set(sim, e, Timer{(sim.Now()/period + 1) * period})
}

// startMatch clears the score, and sends each hero home as new. The town stays as the last match left it.
func startMatch(sim *sightline.Sim, town Town) {
	for e, base := range sightline.Simulated[Base](sim) {
		if timeIsUp(sim, e) {
			base.Gems = 0
			awaitNextMatch(sim, e)
		}
	}
	for e := range sightline.Simulated[Hero](sim) {
		if timeIsUp(sim, e) {
			equip(sim, e)
			move(sim, e, sightline.Entity{}, home(town, sim.Owner(e)))
		}
	}
}
