package node

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/replica"
)

// A worker's packets are held until the tick that made them is in its log, so that no other node, and no client, feels
// what a crash would undo.

// queue is what a node has for a peer, and has not yet given to the link.
type queue struct {
	// letters are for the next packet.
	letters [][]byte
	held    []heldPacket
	spare   []byte
}

type heldPacket struct {
	// entry is the number of the log's entry that it waits for.
	entry, tick uint64
	full        bool
	state       []byte
	letters     [][]byte
}

// Post queues an encoded letter for the next packet.
func (p *Peer) Post(letter []byte) { p.letters = append(p.letters, letter) }

// Full reports that the next packet to be made must have all the state.
func (p *Peer) Full() bool {
	return p.Link.Full() && !slices.ContainsFunc(p.held, func(h heldPacket) bool { return h.full })
}

// Unacked returns the letters that may not have arrived.
func (p *Peer) Unacked() [][]byte {
	letters := slices.Clone(p.Link.Unacked())
	for _, h := range p.held {
		letters = append(letters, h.letters...)
	}
	return append(letters, p.letters...)
}

// Hold makes a packet of what there is for each peer, which waits for an entry of the log.
func (n *Network) Hold(entry uint64) {
	for _, p := range n.Peers {
		if full := p.Full(); p.Ready && (full || len(p.State)+len(p.letters) > 0) {
			p.held = append(p.held, heldPacket{entry, n.clock.Tick, full, p.State, p.letters})
			p.State, p.spare, p.letters = p.spare[:0], nil, nil
		}
	}
}

// Release sends the packets that wait for no entry after stored. A quiet link carries a heartbeat, by which a last lost
// message is noticed.
func (n *Network) Release(stored uint64) {
	for _, p := range n.Peers {
		for len(p.held) > 0 && p.held[0].entry <= stored {
			h := p.held[0]
			for _, letter := range h.letters {
				p.Link.Post(letter)
			}
			if h.full || !p.Link.Full() { // its state is of no use to a peer that has asked for all
				n.send(p, h.tick, h.state)
			}
			p.held, p.spare = slices.Delete(p.held, 0, 1), h.state
		}
		switch {
		case !p.Ready || p.Link.Full():
			p.Answer(n.header(), func(fragment []byte) { n.publish(p, fragment) })
		case len(p.held) == 0 && (p.Due() || n.clock.Tick >= p.sentAt+n.quietFor(p)):
			n.send(p, n.clock.Tick, nil)
		}
	}
}

// TellAtOnce sends a letter ahead of the packets that wait for the log, so it must tell of nothing that a crash could undo.
// It is dropped unless the link is in order.
func (n *Network) TellAtOnce(p *Peer, l letter.Letter) {
	if p != nil && !p.Link.Full() {
		p.Link.Post(l.Bytes())
		n.send(p, p.sentAt, nil)
	}
}

func (n *Network) send(p *Peer, tick uint64, state []byte) {
	p.Send(n.header(), tick, state, n.connection.MaxPayload(), func(fragment []byte) { n.publish(p, fragment) })
	p.sentAt = tick
}

// Discard is for a worker whose last ticks will never be stored. Each link starts again, with full state.
func (n *Network) Discard() {
	for _, p := range n.Peers {
		p.Link, p.queue, p.Feed = link.New(), queue{}, replica.Feed{Node: p.Node, Gateway: p.Gateway, Foreign: p.Foreign}
	}
}
