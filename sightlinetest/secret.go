package sightlinetest

import "fmt"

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

// RequireSameBytes fails the test unless two clients could observe the same in every tick: the same packets over all their
// connections, and the same ends of those, with the same reasons.
func RequireSameBytes(t T, a, b *Client) {
	t.Helper()
	for i := range min(len(a.transcript), len(b.transcript)) {
		if first, second := a.transcript[i], b.transcript[i]; first != second {
			t.Fatalf("the bytes sent to player %d differ in tick %d: %s", a.ID, min(first.tick, second.tick), difference(first, second))
			return
		}
	}
	shorter, longer := a.transcript, b.transcript
	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}
	if len(shorter) < len(longer) {
		extra := longer[len(shorter)]
		t.Fatalf("player %d was sent %d packets in one run, and %d in the other: only one has %v in tick %d",
			a.ID, a.transcript.packets(), b.transcript.packets(), extra, extra.tick)
	}
}

func difference(first, second observation) string {
	switch {
	case first.tick != second.tick:
		return fmt.Sprintf("%v in tick %d of one run, and %v in tick %d of the other", first, first.tick, second, second.tick)
	case first.end == "" && second.end == "":
		return fmt.Sprintf("%v in one run, and of %d in the other", first, second.size)
	}
	return fmt.Sprintf("%v in one run, and %v in the other", first, second)
}
