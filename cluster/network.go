package cluster

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/dense"
)

// network is who else is there. Subjects and keys are made of the cluster's name and of numbers, and nothing else.
type network struct {
	inbox chan *nats.Msg
	// members has each node's last renewal of its lease.
	members map[uint64]store.Change
	// peers are the members that this node has a link with: for a gateway the workers, and for a worker all others.
	peers   map[uint64]*peer
	inOrder []*peer
	holders []holder // by region
	// published counts messages, and membersChanged is for a worker to clear.
	published      uint64
	membersChanged bool
	linksStale     bool
}

type peer struct {
	*link.Link
	replica.Feed
	source   replica.Source
	subject  string
	sentAt   uint64
	retiring bool
	// On a worker: the regions that a gateway needs. Nothing is sent to it until it has said.
	interest dense.Bits
	ready    bool
	// On a gateway: the packets of ticks that it has not reached.
	early []*link.Packet
}

// A message starts with the sender's id and one of these.
const (
	fragmentMessage = iota
	parcelMessage
)

func (n *node) subject(id uint64) string {
	return n.config.Name + ".node." + strconv.FormatUint(id, 10)
}

func (n *node) prefix(kind byte) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, n.id), kind)
}

// takeMessage ignores a node that has no lease.
func (n *node) takeMessage(data []byte) {
	n.stats.BytesReceived += uint64(len(data))
	r := exact.Reader{Rest: data}
	from, kind := r.Uint64(), r.Uvarint()
	switch p := n.peers[from]; {
	case r.Err != nil:
	case kind == parcelMessage:
		r.Err = n.role.takeParcel(r.Rest)
	case p != nil:
		var packet *link.Packet
		if packet, r.Err = p.Receive(r.Rest); packet != nil {
			n.role.takePacket(p, packet)
		}
	}
	if r.Err != nil {
		n.report(fmt.Errorf("a message from node %d: %w", from, r.Err))
	}
}

func (n *node) applyPacket(p *peer, packet *link.Packet) {
	if packet.Fresh {
		n.role.greet(p)
	} else if packet.Full {
		n.stats.Repairs++
	}
	err := n.world.Receive(&p.source, packet.State, packet.Full, func() {
		for _, data := range packet.Letters {
			l, err := parseLetter(data)
			if err == nil && l.kind == factLetter {
				err = open(n, &l, func(f fact) error { n.learn(f); return nil })
			} else if err == nil {
				err = n.role.takeLetter(p, &l)
			}
			if err != nil {
				n.report(fmt.Errorf("a letter of kind %d from node %d: %w", l.kind, p.Node, err))
			}
		}
	})
	if err != nil {
		p.Break()
		n.report(fmt.Errorf("the state from node %d: %w", p.Node, err))
	}
}

// flush sends each peer what there is for it. A quiet link carries a heartbeat, by which a last lost message is noticed.
func (n *node) flush() {
	n.reroute()
	prefix := n.prefix(fragmentMessage)
	for _, p := range n.inOrder {
		publish := func(fragment []byte) {
			_ = n.store.Conn.Publish(p.subject, fragment) // a lost message is repaired
			n.stats.BytesSent += uint64(len(fragment))
			n.published++
		}
		if !p.ready {
			p.Answer(prefix, publish)
		} else if len(p.State) > 0 || p.Due() || n.tick >= p.sentAt+n.quietFor(p) {
			p.Send(prefix, n.tick, p.State, n.store.MaxPayload(), publish)
			p.State, p.sentAt = p.State[:0], n.tick
		}
	}
}

// quietFor is shorter while a letter or a full packet is awaited, since each loss would otherwise cost a heartbeat.
func (n *node) quietFor(p *peer) uint64 {
	if p.Waiting() {
		return min(n.heartbeat, 3)
	}
	return n.heartbeat
}

// broadcast sends a letter to every peer, or only to the workers.
func (n *node) broadcast(l letter, gatewaysToo bool) {
	data := l.bytes()
	for _, p := range n.inOrder {
		if gatewaysToo || !p.Gateway {
			p.Post(data)
		}
	}
}
