package node

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/codec"
)

// Network is a node's links with the others. Its subjects are made of the cluster's name and of numbers, and nothing else.
type Network struct {
	// Peers are, for a gateway the workers, and for a worker all other nodes, by ascending id.
	Peers []*Peer
	// Inbox has the messages that wait for the next tick.
	Inbox chan *nats.Msg
	// Published counts messages, and Repairs the full packets that came because one was lost.
	Published, Repairs, BytesSent, BytesReceived uint64

	name       string
	connection *store.Connection
	members    *Members
	clock      *Clock
	byID       map[uint64]*Peer
	// linked is the Version of the members that Peers follow.
	linked uint64
	// unadmitted is nil unless the node is kept in step. Messages then wait there for Admit.
	unadmitted chan *nats.Msg
}

// inboxSize is how many messages may wait. More are lost, and repaired.
const inboxSize = 1 << 14

// Peer is another node.
type Peer struct {
	*link.Link
	replica.Feed
	// Retiring is set for a worker that has begun to stop cleanly.
	Retiring bool
	// Ready is false for a gateway until it has said which regions it needs. No state is sent to it until then.
	Ready bool

	queue
	// translator is set if the peer is Foreign.
	translator *translator
	source     replica.Source
	subject    string
	// These are the ticks of the last packets to it and from it.
	sentAt, heardAt uint64
}

// Tell queues a letter, which arrives once and in order. It does nothing on a nil Peer.
func (p *Peer) Tell(l letter.Letter) {
	if p != nil {
		p.Post(l.Bytes())
	}
}

// Subject is where a node listens.
func (n *Network) Subject(id uint64) string {
	return n.name + ".node." + strconv.FormatUint(id, 10)
}

// header starts each message from this node.
func (n *Network) header() []byte { return binary.LittleEndian.AppendUint64(nil, n.members.Self) }

// Admit moves the messages that have arrived to the Inbox, by sender, since NATS keeps no order between two senders.
func (n *Network) Admit() {
	messages := make([]*nats.Msg, min(len(n.unadmitted), cap(n.Inbox)-len(n.Inbox)))
	for i := range messages {
		messages[i] = <-n.unadmitted
	}
	sender := func(m *nats.Msg) uint64 { return (&codec.Reader{Rest: m.Data}).Uint64() }
	slices.SortStableFunc(messages, func(a, b *nats.Msg) int { return cmp.Compare(sender(a), sender(b)) })
	for _, m := range messages {
		n.Inbox <- m
	}
}

// Peer returns nil for this node, and for one that has no lease.
func (n *Network) Peer(id uint64) *Peer { return n.byID[id] }

// WorkerOf returns nil for a region that this node holds, or none.
func (n *Network) WorkerOf(region uint16) *Peer { return n.byID[n.members.Holders[region]] }

// AllHeld reports that every region has a worker.
func (n *Network) AllHeld() bool {
	return !slices.ContainsFunc(n.members.Holders, func(id uint64) bool { return id != n.members.Self && n.byID[id] == nil })
}

// differences returns the peers whose leases have ended, and the members that should be peers and are not.
func (n *Network) differences() (gone []*Peer, joined []uint64) {
	if n.linked == n.members.Version {
		return nil, nil
	}
	n.linked = n.members.Version
	for id := range ordered.Map(n.members.Leases) {
		if n.byID[id] == nil && id != n.members.Self && (!IsGateway(n.members.Self) || !IsGateway(id)) {
			joined = append(joined, id)
		}
	}
	return slices.DeleteFunc(slices.Clone(n.Peers), func(p *Peer) bool { return n.members.Alive(p.Node) }), joined
}

func (n *Network) add(id uint64, foreign *translator) *Peer {
	p := &Peer{Link: link.New(), Feed: replica.Feed{Node: id, Gateway: IsGateway(id)}, subject: n.Subject(id), Ready: !IsGateway(id)}
	if foreign != nil {
		p.Foreign, p.translator, p.source.Foreign = true, foreign, foreign.records
	}
	n.byID[id], n.Peers = p, append(n.Peers, p)
	slices.SortFunc(n.Peers, func(a, b *Peer) int { return cmp.Compare(a.Node, b.Node) })
	return p
}

func (n *Network) remove(p *Peer) {
	delete(n.byID, p.Node)
	n.Peers = slices.DeleteFunc(n.Peers, func(other *Peer) bool { return other == p })
}

func (n *Network) publish(p *Peer, fragment []byte) {
	n.connection.Publish(p.subject, fragment)
	n.BytesSent += uint64(len(fragment))
	n.Published++
}

// quietFor is shorter while a letter or a full packet is awaited, since each loss would otherwise cost a heartbeat.
func (n *Network) quietFor(p *Peer) uint64 {
	if p.Waiting() {
		return min(n.clock.Heartbeat, 3)
	}
	return n.clock.Heartbeat
}

// TellWorkers sends a letter to every other worker.
func (n *Network) TellWorkers(l letter.Letter) { n.tellAll(l, false) }

// TellGateways sends a letter to every gateway that is a peer.
func (n *Network) TellGateways(l letter.Letter) { n.tellAll(l, true) }

func (n *Network) tellAll(l letter.Letter, gateways bool) {
	data := l.Bytes()
	for _, p := range n.Peers {
		if p.Gateway == gateways {
			p.Post(data)
		}
	}
}
