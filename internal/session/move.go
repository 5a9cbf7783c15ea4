package session

import "github.com/sightline/sightline/internal/wire"

// Move ends the farewell of a player who goes to another room.
//
// Each room's time on a connection is a leg. Packets of one leg may still be on their way in the next, so hellos and
// farewells have their leg in place of a tick, and the parts of frames are numbered from it.
type Move struct {
	// Number is for the next hellos, so that a room can tell which farewells the client has missed.
	Number uint64
	// Leg is past the number of every part that was sent before.
	Leg uint64
	// Token is for the next hello. The client may not have had a welcome yet.
	Token Token
	// Handled counts the commands that the room has handled. Any later one is lost, even if it was acked.
	Handled uint64
}

// Write appends the move.
func (m Move) Write(w *wire.Writer) {
	w.Uint(m.Number)
	w.Uint(m.Leg)
	m.Token.write(w)
	w.Uint(m.Handled)
}

// ReadMove reads what Write wrote.
func ReadMove(r *wire.Reader) Move { return Move{r.Uint(), r.Uint(), readToken(r), r.Uint()} }

// Described starts a farewell that ends only a handshake, in the place of a code. The server's description of its schema
// follows. The client then says hello again, on the next leg.
const Described = 0xff

func legHeader(kind wire.Kind, leg uint64) wire.Header {
	return wire.Header{Kind: kind, Tick: leg, Long: leg != 0, Parts: 1}
}
