package cluster

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
)

// A holder is the worker that has leased a region. Its claim stands for as long as its own lease does.
type holder struct{ node, revision uint64 }

func leaseKey(id uint64) string { return "node." + strconv.FormatUint(id, 10) }

func regionKey(region uint16) string { return "region." + strconv.Itoa(int(region)) }

func parseNumber(text []byte) uint64 {
	number, _ := strconv.ParseUint(string(text), 10, 64) // nothing is 0
	return number
}

func (n *node) followLease(change store.Change) {
	id := parseNumber([]byte(strings.TrimPrefix(change.Key, "node.")))
	if id == n.id {
		n.observe(change)
	}
	if n.membersChanged = n.membersChanged || string(n.members[id].Value) != string(change.Value); len(change.Value) == 0 {
		delete(n.members, id)
	} else {
		n.members[id] = change
	}
	if p := n.peers[id]; p != nil && string(change.Value) == store.Retiring {
		p.retiring = true
	}
	n.linksStale = true
}

func (n *node) followValue(change store.Change) {
	switch kind, number, _ := strings.Cut(change.Key, "."); kind {
	case charterKey:
		n.founded = change.At
	case "region":
		n.followRegion(parseNumber([]byte(number)), change)
	case "seat":
		n.followSeat(playerOf(number), change)
	case "fact":
		if f, err := exact.Unmarshal[fact](change.Value, nil); err == nil {
			n.learn(f)
		}
	}
}

func (n *node) followRegion(region uint64, change store.Change) {
	if region < uint64(len(n.holders)) && change.Revision > n.holders[region].revision {
		n.holders[region] = holder{parseNumber(change.Value), change.Revision}
		n.role.regionChanged(uint16(region))
	}
}

// followMembers keeps a link with exactly the nodes whose leases stand.
func (n *node) followMembers() {
	expired := n.now().Add(-n.config.Lease)
	for id, renewal := range n.members {
		if renewal.At.Before(expired) {
			delete(n.members, id)
			n.membersChanged, n.linksStale = true, true
		}
	}
	if !n.linksStale {
		return
	}
	n.linksStale = false
	for _, p := range slices.Clone(n.inOrder) {
		if _, alive := n.members[p.Node]; !alive {
			n.unlink(p)
		}
	}
	for id := range n.members {
		if n.peers[id] == nil && id != n.id && (!n.gateway() || !isGateway(id)) {
			p := &peer{Link: link.New(), Feed: replica.Feed{Node: id, Gateway: isGateway(id)}, subject: n.subject(id), ready: !isGateway(id)}
			n.peers[id], n.inOrder = p, append(n.inOrder, p)
			slices.SortFunc(n.inOrder, func(a, b *peer) int { return cmp.Compare(a.Node, b.Node) })
			n.role.greet(p)
		}
	}
}

// unlink sends the mail that a dead worker may not have read to whoever takes its regions.
func (n *node) unlink(p *peer) {
	delete(n.peers, p.Node)
	n.inOrder = slices.DeleteFunc(n.inOrder, func(other *peer) bool { return other == p })
	n.role.part(p)
	n.world.Orphan(&p.source)
	for _, data := range p.Unacked() {
		if l, err := parseLetter(data); err == nil && l.kind < mailKinds {
			n.unrouted = append(n.unrouted, l)
		}
	}
}

// allHeld reports that every region has a worker.
func (n *node) allHeld() bool {
	return !slices.ContainsFunc(n.holders, func(h holder) bool { return h.node != n.id && n.peers[h.node] == nil })
}

// workerOf returns nil for a region that this node holds, or none.
func (n *node) workerOf(region uint16) *peer { return n.peers[n.holders[region].node] }
