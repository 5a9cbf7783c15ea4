package audience

import "github.com/sightline/sightline/internal/snapshot"

// grantedAsSpectator is what the players that p follows receive of a slot's personal columns.
func (s *System) grantedAsSpectator(p *snapshot.Player, slot snapshot.Slot) (granted uint64) {
	watch, followed := s.viewers.Viewer(p).Watching()
	if watch.All {
		return s.snap.Nodes[slot].Personal
	}
	for _, v := range followed {
		if v.Holds(slot) {
			granted |= s.grantedAsPlayer(v.Player(), slot)
		}
	}
	return granted
}

// followSpectators has each spectator who is shown private components review whatever those it follows do.
func (s *System) followSpectators() {
	for _, p := range s.viewers.Watches.Rewatching {
		s.review(p).All = true
	}
	s.seesPrivate = s.seesPrivate[:0]
	for _, spectator := range s.viewers.Watches.Spectators() {
		watch, followed := spectator.Watching()
		if !watch.Private {
			continue
		}
		s.seesPrivate.Add(spectator.Player().Index)
		review := s.review(spectator.Player())
		for i := 0; i < len(s.snap.Private) && watch.All; i++ {
			review.Slots = append(review.Slots, s.snap.Private[i].Slot)
		}
		for _, v := range followed {
			theirs := s.Review(v.Player())
			review.Slots = append(append(append(review.Slots, theirs.Slots...), v.Gained...), v.Lost...)
			review.All = review.All || theirs.All
		}
	}
}
