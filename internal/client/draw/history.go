package draw

import (
	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/dense"
)

// history remembers when one thing about each entity changed. Its user keeps the values, by node.
//
// Each entity has a ring of nodes, in the order of their ticks. A change takes the place of the oldest node once nobody
// can ask about that, so an entity that keeps moving allocates nothing and changes no link.
type history struct {
	trails []trail // by entity id
	nodes  []node  // 0 is none
	// free is the first of the unused nodes, which are linked by later.
	free uint32
	// swept is the last key that was searched for unused nodes.
	swept uint32
}

type trail struct {
	newest uint32
	// cursor is the node that the last lookup found, since the next most likely wants it or its successor.
	cursor uint32
}

// A node is an entity's value from a tick on.
type node struct {
	tick           uint64
	earlier, later uint32
	took           uint8 // how many ticks it glided for to get there; 0 for a step
	present        bool
}

func newHistory() history { return history{nodes: make([]node, 1)} }

// start forgets whatever had the key before, and returns the node for its first value.
func (h *history) start(key uint32, present bool, oldest uint64) uint32 {
	if dense.Reach(&h.trails, key).newest == 0 {
		first := h.allocate(oldest)
		h.trails[key].newest, h.nodes[first].later = first, first
	}
	t := &h.trails[key]
	h.trim(t)
	h.nodes[t.newest] = node{earlier: t.newest, later: t.newest, present: present}
	return t.newest
}

// add returns the node for a key's value as of tick. Nobody will ask about a tick before oldest.
func (h *history) add(key uint32, tick uint64, took uint8, present bool, oldest uint64) uint32 {
	t := &h.trails[key]
	last := &h.nodes[t.newest]
	if !present || !last.present {
		took = 0
	}
	at := last.later
	if at == t.newest || h.nodes[h.nodes[at].later].tick > oldest {
		at = h.insert(t, oldest)
	}
	n := &h.nodes[at]
	n.tick, n.took, n.present, t.newest = tick, took, present, at
	return at
}

// insert links a node in after the newest.
func (h *history) insert(t *trail, oldest uint64) uint32 {
	at := h.allocate(oldest)
	first := h.nodes[t.newest].later
	h.nodes[at].earlier, h.nodes[at].later = t.newest, first
	h.nodes[t.newest].later, h.nodes[first].earlier = at, at
	return at
}

// allocate first tries a few entities that may have come to rest, so that memory follows what moves.
func (h *history) allocate(oldest uint64) uint32 {
	const tried = 4
	for i := 0; i < tried && h.free == 0; i++ {
		h.swept = (h.swept + 1) % uint32(len(h.trails))
		if t := &h.trails[h.swept]; t.newest != 0 && h.nodes[t.newest].tick <= oldest {
			h.trim(t)
		}
	}
	at := h.free
	if at == 0 {
		h.nodes = append(h.nodes, node{})
		return uint32(len(h.nodes) - 1)
	}
	h.free = h.nodes[at].later
	return at
}

// trim frees all of a trail's nodes but the newest.
func (h *history) trim(t *trail) {
	newest := &h.nodes[t.newest]
	if newest.later != t.newest {
		h.nodes[newest.earlier].later, h.free = h.free, newest.later
	}
	newest.earlier, newest.later, t.cursor = t.newest, t.newest, t.newest
}

// find returns the nodes on each side of a view, and how far it has glided between them. It never guesses past either end.
func (h *history) find(key uint32, view View) (from, to uint32, share float64) {
	t, nodes, tick := &h.trails[key], h.nodes, uint64(int64(view.Tick))
	from = t.cursor
	for nodes[from].tick > tick && nodes[from].earlier != t.newest {
		from = nodes[from].earlier
	}
	to = nodes[from].later
	for from != t.newest && nodes[to].tick <= tick {
		from, to = to, nodes[to].later
	}
	t.cursor = from
	if next := &nodes[to]; from != t.newest && next.tick <= view.Frame {
		share = blend.Share(view.Tick, next.tick, next.took)
	}
	return from, to, share
}
