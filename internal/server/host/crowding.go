package host

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/sightline/sightline/transport"
)

func (h *Host) crowded() *transport.Closed {
	return refusal(transport.Overloaded, "%d handshakes are under way, which is the limit", h.MaxPending)
}

// makeRoom brings the strangers down to the limit, at the cost of the networks that have the most. There is no limit
// for one network, so all the players behind a proxy or a NAT can use the places that nobody else wants.
func (h *Host) makeRoom() {
	if h.strangers <= h.MaxPending {
		return
	}
	// The strongest claim comes first: those who said hello, in turn, and then those who have had the least time to.
	var spoken, silent []*candidate
	for _, c := range h.candidates {
		switch {
		case c.conn == nil || c.player != 0:
		case c.hello != nil:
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
	slices.SortStableFunc(claims, func(a, b *candidate) int { return cmp.Compare(a.rank, b.rank) })
	for _, c := range claims[h.MaxPending:] {
		h.release(c, h.crowded())
	}
}
