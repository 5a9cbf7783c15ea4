package inbox

import "github.com/sightline/sightline/internal/message"

// stamps are those of the last events that had one. They outlast a connection, so that an event counts once even if its
// ack was lost with a gateway.
type stamps struct {
	seen   map[uint64]bool
	oldest []uint64
}

// add reports a stamp that is new, or 0.
func (s *stamps) add(stamp uint64) bool {
	if stamp == 0 || s.seen[stamp] {
		return stamp == 0
	}
	if len(s.oldest) == message.MaxQueuedEvents {
		delete(s.seen, s.oldest[0])
		s.oldest = s.oldest[1:]
	}
	s.seen[stamp], s.oldest = true, append(s.oldest, stamp)
	return true
}
