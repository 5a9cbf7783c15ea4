package session

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/wire"
)

// MaxTickRate is the most ticks in a second.
const MaxTickRate = 1000

// Token lets a client resume its session. Each connection gets a new one.
type Token [16]byte

func (t Token) write(w *wire.Writer) { w.Raw(t[:], 8*len(t)) }

func readToken(r *wire.Reader) (t Token) {
	binary.LittleEndian.PutUint64(t[:], r.Bits(64))
	binary.LittleEndian.PutUint64(t[8:], r.Bits(64))
	return t
}

// Welcome heads every frame of a connection until one of them is acked.
type Welcome struct {
	Player   ecs.PlayerID
	TickRate int
	Token    Token
	// KeptCommands says that the server goes on with the client's commands, and KeptWorld with its entities and events.
	KeptCommands, KeptWorld bool
	// Room is "" on a server that is none.
	Room string
	// Stream names the client's commands in a cluster, so that another gateway can go on with them. Elsewhere it is 0.
	Stream uint64
	// Named are, in a cluster, the ticks in which another gateway gave the client ids that its commands can still use.
	Named Ticks
}

// Ticks are a run of them, or none.
type Ticks struct{ First, Last uint64 }

// Has is false for tick 0.
func (t Ticks) Has(tick uint64) bool { return tick != 0 && t.First <= tick && tick <= t.Last }

// Write appends the welcome.
func (m *Welcome) Write(w *wire.Writer) {
	w.Uint(uint64(m.Player))
	w.Uint(uint64(m.TickRate))
	m.Token.write(w)
	w.Flag(m.KeptCommands)
	w.Flag(m.KeptWorld)
	w.Blob([]byte(m.Room))
	if w.Flag(m.Stream != 0) {
		w.Uint(m.Stream)
		w.Uint(m.Named.First)
		w.Uint(m.Named.Last)
	}
}

// ReadWelcome reads what Write wrote.
func ReadWelcome(r *wire.Reader) Welcome {
	player, rate := r.Uint(), r.Uint()
	if player == 0 || player > math.MaxUint32 || rate == 0 || rate > MaxTickRate {
		r.Fail(errors.New("the welcome has no valid player or tick rate"))
	}
	m := Welcome{ecs.PlayerID(player), int(rate), readToken(r), r.Flag(), r.Flag(), string(r.AppendBlob(nil)), 0, Ticks{}}
	if r.Flag() {
		m.Stream, m.Named = r.Uint(), Ticks{r.Uint(), r.Uint()}
	}
	return m
}
