package sightlinetest

import (
	"crypto/sha256"

	"github.com/sightline/sightline/transport"
)

// transcript has a digest of each packet that the server sent to one player, lost or not.
type transcript []sent

type sent struct {
	tick   uint64
	size   int
	digest [sha256.Size]byte
}

type recorder struct {
	transport.Conn
	game       *Game
	transcript *transcript
}

func (r *recorder) Send(packet []byte) error {
	*r.transcript = append(*r.transcript, sent{r.game.Now(), len(packet), sha256.Sum256(packet)})
	return r.Conn.Send(packet)
}

// RequireSecret fails the test unless a change stayed secret. It calls play twice. Each call makes a new Game, makes the
// change only if secret is true, steps the game, and returns the client who must not learn of it.
func RequireSecret(t T, play func(secret bool) *Client) {
	t.Helper()
	with := play(true)
	if len(with.transcript) == 0 {
		t.Fatalf("player %d was sent nothing, which proves nothing: call Step", with.ID)
	}
	RequireSameBytes(t, with, play(false))
}

// RequireSameBytes fails the test unless two clients were sent the same packets in the same ticks.
func RequireSameBytes(t T, a, b *Client) {
	t.Helper()
	for i := range min(len(a.transcript), len(b.transcript)) {
		if first, second := a.transcript[i], b.transcript[i]; first != second {
			t.Fatalf("the bytes sent to player %d differ in tick %d: a packet of %d bytes in one run, and of %d in the other",
				a.ID, min(first.tick, second.tick), first.size, second.size)
		}
	}
	if len(a.transcript) != len(b.transcript) {
		t.Fatalf("player %d was sent %d packets in one run, and %d in the other", a.ID, len(a.transcript), len(b.transcript))
	}
}
