package node

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/nats-io/nats.go"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/moment"
)

// inspection is the cluster as an inspector reads it. Questions and answers pass beside the ticks, never through them.
type inspection struct{ n *Node }

// subject is beside the node's own, so that it needs no more rights on NATS.
func (in inspection) subject(node uint64) string { return in.n.Network.Subject(node) + "-inspect" }

// listen answers in pieces that NATS will carry, and ends each answer with an empty one.
func (in inspection) listen() error {
	const piece = 64 << 10
	conn, desk := in.n.Store.Connection.NATS, moment.NewDesk(in.n.Server)
	_, err := conn.Subscribe(in.subject(in.n.Members.Self), func(question *nats.Msg) {
		for part := range slices.Chunk(desk.Answer(question.Data), int(min(piece, conn.MaxPayload()))) {
			if question.Respond(part) != nil {
				return // the asker gives up
			}
		}
		_ = question.Respond(nil)
	})
	return err
}

func (in inspection) Ask(ctx context.Context, node uint64, question []byte) (answer []byte, err error) {
	conn := in.n.Store.Connection.NATS
	replies, err := conn.SubscribeSync(in.n.Network.Subject(rand.Uint64()) + "-answer")
	if err != nil {
		return nil, err
	}
	defer func() { _ = replies.Unsubscribe() }() // it fails only on a closed connection
	if err := conn.PublishRequest(in.subject(node), replies.Subject, question); err != nil {
		return nil, err
	}
	for {
		part, err := replies.NextMsgWithContext(ctx)
		if err != nil || len(part.Data) == 0 {
			return answer, err
		}
		answer = append(answer, part.Data...)
	}
}

func (in inspection) Node() engine.Node {
	n, g := in.n, &in.n.Config.Grid
	node := engine.Node{
		Member: engine.Member{ID: n.Members.Self, Gateway: IsGateway(n.Members.Self)},
		Lead:   n.Config.Slack + 2, Busy: n.Busy, BytesSent: n.Network.BytesSent,
	}
	for id := range n.Members.Leases {
		node.Members = append(node.Members, engine.Member{ID: id, Gateway: IsGateway(id)})
	}
	for number, worker := range n.Members.Holders {
		column, row := float64(number%g.Columns), float64(number/g.Columns)
		node.Regions = append(node.Regions, engine.Region{X: g.X + column*g.Size, Y: g.Y + row*g.Size, Size: g.Size, Worker: worker})
	}
	return node
}

func (in inspection) Simulates(e ecs.Entity) (own, leaving bool) { return in.n.World.Simulates(e) }

func (in inspection) Serves(id ecs.PlayerID) bool {
	p := in.n.Directory.Players[id]
	return p != nil && p.Gateway == in.n.Members.Self
}
