package node

import (
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
)

// Receive takes in all that has come from JetStream and from other nodes.
func (n *Node) Receive() {
	n.takeStored()
	n.takeMessages()
}

// Await takes in what comes, as it comes, until done says so or the time is up.
func (n *Node) Await(limit time.Duration, done func() bool) {
	for timeUp := time.After(min(limit, time.Second)); limit > 0 && !done(); {
		var message *nats.Msg
		select {
		case message = <-n.Network.Inbox:
		case <-n.Store.Tasks.Woken():
		case <-timeUp:
			return
		}
		began := time.Now()
		n.takeStored()
		if message != nil {
			n.takeMessage(message.Data)
		}
		n.takeMessages()
		n.Timed(began)
	}
}

func (n *Node) takeStored() {
	n.Store.Tasks.Drain()
	n.Settings.learnEarly()
	n.setClock()
	n.Members.expire(time.Now().Add(-n.Store.Lease))
	n.builds.promote()
	gone, joined := n.Network.differences()
	for _, p := range gone {
		n.Unlink(p)
	}
	for _, id := range joined {
		if foreign, known := n.builds.translators[n.Members.Build(id)]; known { // or else the terms are about to come
			n.role.Greet(n.Network.add(id, foreign))
		}
	}
}

func (n *Node) takeMessages() {
	for range len(n.Network.Inbox) {
		n.takeMessage((<-n.Network.Inbox).Data)
	}
	// A gateway's next tick shows the workers' state of that tick, and a worker's has ghosts of the one before.
	due, farOff := n.Clock.Tick, n.Clock.Tick+n.Clock.Second+MaxSlack
	if IsGateway(n.Members.Self) {
		due++
	}
	n.takePackets(func(a arrival) bool { return a.Tick <= due || a.Tick > farOff })
}

func (n *Node) takePackets(due func(arrival) bool) {
	for _, a := range n.Arrivals.take(due) {
		n.role.TakePacket(a.from, a.Packet)
	}
}

// Unlink ends the link with a node that is gone, and takes what that had sent.
func (n *Node) Unlink(p *Peer) {
	n.takePackets(func(a arrival) bool { return a.from == p })
	delete(n.Arrivals.newest, p)
	n.Network.remove(p)
	n.role.Part(p)
	n.World.Copies.Orphan(&p.source)
	n.Mailer.recall(p)
}

func (n *Node) followLease(change store.Change) {
	id := store.ParseNumber(strings.TrimPrefix(change.Key, "node."))
	if id == n.Members.Self {
		n.renewal = change
	}
	n.Members.followLease(id, change)
	if p := n.Network.Peer(id); p != nil && n.Members.State(id) == store.Retiring {
		p.Retiring = true
	}
}

// setClock uses the last renewal of this node's lease, once both its ack and its time have come.
func (n *Node) setClock() {
	if n.renewal.Revision == 0 {
		return
	}
	sent, acked := n.Members.Lease.SentAt(n.renewal.Revision)
	if !acked {
		return
	}
	if n.Clock.observe(n.renewal, sent) {
		n.Clock.storeLead(n.Store.Values)
	}
	n.renewal = store.Change{}
}

func (n *Node) followValue(change store.Change) {
	switch kind, number, _ := strings.Cut(change.Key, "."); kind {
	case manifestKey:
		n.Clock.founded = change.At
	case leadKey:
		n.Clock.followLead(change)
	case termsKey:
		n.builds.follow(change)
	case "players":
		n.SessionStore.ids.Follow(change)
	case layersKey:
		n.layers.last.Follow(change)
	case "region":
		n.Members.FollowRegion(store.ParseNumber(number), change)
	case "load":
		n.Members.followLoad(store.ParseNumber(number), change)
	case "seat":
		n.Sessions.Follow(ecs.PlayerID(store.ParseNumber(number)), change)
	case "left":
		n.Directory.followLeaver(ecs.PlayerID(store.ParseNumber(number)), string(change.Value))
	case "fact":
		if set, err := codec.Unmarshal[setting](change.Value, nil); err == nil {
			n.Settings.learnStored(set)
		}
	}
}

// takeMessage ignores a fragment from a node that has no lease.
func (n *Node) takeMessage(data []byte) {
	n.Network.BytesReceived += uint64(len(data))
	r := codec.Reader{Rest: data}
	from := r.Uint64()
	if p := n.Network.Peer(from); r.Err == nil && p != nil {
		var packet *link.Packet
		packet, r.Err = p.Receive(r.Rest)
		if packet != nil {
			p.heardAt = n.Clock.Tick
			n.Arrivals.add(p, packet)
		}
	}
	if r.Err != nil {
		n.Report(fmt.Errorf("a message from node %d: %w", from, r.Err))
	}
}

// Apply writes a packet's state into the world, and reads its letters.
func (n *Node) Apply(p *Peer, packet *link.Packet) {
	if packet.Fresh {
		n.role.Greet(p)
	} else if packet.Full {
		n.Network.Repairs++
	}
	state := packet.State
	if p.Foreign && !IsGateway(n.Members.Self) { // it needs no ghosts, since one of the two is giving up its regions
		state = nil
	}
	err := n.World.Copies.Receive(&p.source, state, packet.Full, func() {
		for _, data := range packet.Letters {
			n.takeLetter(p, data)
		}
	})
	if err != nil {
		p.Break()
		n.Report(fmt.Errorf("the state from node %d: %w", p.Node, err))
	}
}

func (n *Node) takeLetter(p *Peer, data []byte) {
	l, err := letter.Parse(data)
	wanted := true
	if err == nil && p.Foreign {
		wanted, err = p.translator.translate(p, &l)
	}
	switch {
	case err != nil || !wanted:
	case l.Kind == letter.Setting:
		err = letter.Open(&l, nil, n.Settings.learn)
	default:
		err = n.role.TakeLetter(p, &l)
	}
	if err != nil {
		n.Report(fmt.Errorf("a letter of kind %d from node %d: %w", l.Kind, p.Node, err))
	}
}
