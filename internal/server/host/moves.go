package host

import (
	"fmt"

	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// maxUnheardMoves bounds the last events that are kept for a client that stays away.
const maxUnheardMoves = 64

func moved() transport.Closed {
	return transport.Closed{Code: transport.Moved, Reason: "the player moved to another room"}
}

// moves follow a player from room to room, so that their client gets each room's last events once, and in order.
type moves struct {
	// count numbers the newest. A client's hello has the number of the last that it has heard of.
	count uint64
	// unheard are those since a client was last seated.
	unheard []*move
}

// A move is what a room had left to say to a player. Later rooms read it, so it does not change.
type move struct {
	session.Move
	events  wire.Writer
	schemas *schemas
	// seated is set if a client was in the room, and acked if it acked a frame. keptWorld is from its last welcome.
	seated, acked, keptWorld bool
}

func (ms *moves) checkRoomForAnother() error {
	if len(ms.unheard) >= maxUnheardMoves {
		return fmt.Errorf("the last events of %d rooms wait for the player's client, which is the limit", maxUnheardMoves)
	}
	return nil
}

func (m *move) farewell(leg uint64, keptWorld bool) []byte {
	var w wire.Writer
	writeFarewellHead(&w, moved(), keptWorld)
	w.Raw(m.events.Bytes(), m.events.Len())
	onward := m.Move
	onward.Leg = leg
	onward.Write(&w)
	return w.Bytes()
}

// continuedBy reports whether a client still holds the world of the room that was left.
func (m *move) continuedBy(hello *session.Hello) bool {
	return m.seated && hello.Tick != 0 && (m.keptWorld || hello.Token == m.Token)
}

// tell sends a candidate the first move that it has missed, and reports whether there was one. It then says hello again.
func (ms *moves) tell(c *lobby.Candidate) bool {
	for _, m := range ms.unheard {
		told := m.tell(c)
		if told {
			return true
		}
	}
	return false
}

func (m *move) tell(c *lobby.Candidate) bool {
	continued := m.continuedBy(c.Hello)
	switch {
	case m.Number <= c.Hello.Moves:
		return false
	case m.acked && !continued: // a new process, which cannot know which events the old one had
		return false
	case !m.schemas.agrees(c):
		return m.schemas.disagree(c) == nil
	}
	c.Redirect(m.farewell(c.Leg+1, continued))
	return true
}
