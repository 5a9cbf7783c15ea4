package lobby

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

func (l *Lobby) crowded() *transport.Closed {
	return session.Refusal(transport.Overloaded, "%d handshakes are under way, which is the limit", l.MaxPending)
}

// makeRoom brings the strangers down to the limit, at the cost of the networks that have the most. There is no limit
// for one network, so all the players behind a proxy or a NAT can use the places that nobody else wants.
func (l *Lobby) makeRoom() {
	if l.strangers <= l.MaxPending {
		return
	}
	// The strongest claim comes first: those who said hello, in turn, and then those who have had the least time to.
	var spoken, silent []*Candidate
	for _, c := range l.candidates {
		switch {
		case c.conn == nil || c.trusted:
		case c.Hello != nil:
			spoken = append(spoken, c)
		default:
			silent = append(silent, c)
		}
	}
	slices.Reverse(silent)
	claims, counts := slices.Concat(spoken, silent), map[netip.Prefix]int{}
	for _, c := range claims {
		counts[c.network]++
		c.rank = counts[c.network]
	}
	slices.SortStableFunc(claims, func(a, b *Candidate) int { return cmp.Compare(a.rank, b.rank) })
	for _, c := range claims[l.MaxPending:] {
		l.release(c, l.crowded())
	}
}
