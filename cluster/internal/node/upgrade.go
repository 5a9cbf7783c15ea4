package node

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/dense"
)

// builds keeps a node's place in the terms, and lets a cluster go from one build to the next.
//
// Only the workers of one build have regions, and the others stand by. A newer build takes over once it has as many
// workers. So state only ever passes from an older build to a newer, through the checkpoints. Gateways store nothing,
// and may be of any build.
type builds struct {
	node *Node
	own  build
	// stopped is set if the node found no other running as it joined.
	stopped bool
	// translators are by the numbers of the builds in the terms. That of this node's own is nil.
	translators map[uint64]*translator
	// revision is that of the last terms that this node has taken, or 0 until it has joined.
	revision uint64
	// promotedAt is the Version of the members at the last promote.
	promotedAt uint64
}

func newBuilds(n *Node) *builds {
	return &builds{node: n, own: buildOf(n), translators: map[uint64]*translator{}}
}

// join adds this node's build to the terms, unless it is there or cannot run beside the others.
func (b *builds) join(ctx context.Context) error {
	if err := b.checkStoredWorld(ctx); err != nil {
		return err
	}
	var refusal error
	agreed, err := b.node.Store.Values.Edit(ctx, termsKey, func(old []byte) ([]byte, bool) {
		var t terms
		var changed bool
		t, refusal = parseTerms(old)
		if refusal == nil {
			changed, refusal = b.enter(&t)
		}
		return t.marshal(), changed && refusal == nil
	})
	if err == nil && refusal != nil {
		return fmt.Errorf("this node cannot join the cluster %q until its nodes have stopped: %w", b.node.Store.Name, refusal)
	}
	if err != nil {
		return err
	}
	return b.take(agreed)
}

func (b *builds) enter(t *terms) (changed bool, err error) {
	members, found := b.node.Members, t.find(b.own)
	b.own.Number = t.nextNumber()
	switch {
	case t.isInForce(b.own):
		return false, nil
	case b.stopped:
		*t = terms{b.own.Number, []build{b.own}}
		return true, nil
	case len(t.Builds) == 0:
		return false, errors.New("they are of an earlier release")
	case found != nil && found.Number < t.InForce && !IsGateway(members.Self):
		return false, errors.New("its workers have gone on to a newer build")
	case found != nil:
		return false, nil
	}
	running := map[uint64]bool{t.InForce: true}
	for id := range members.Leases {
		running[members.Build(id)] = true
	}
	t.Builds = slices.DeleteFunc(t.Builds, func(other build) bool { return !running[other.Number] })
	for _, older := range t.Builds {
		if err := b.checkAdds(older); err != nil {
			return false, err
		}
	}
	t.Builds = append(t.Builds, b.own)
	return true, nil
}

func (b *builds) checkAdds(older build) error {
	for i, our := range b.own.Options {
		if their := dense.At(older.Options, uint32(i)); their != our {
			return fmt.Errorf("they have %.200q for %s, and this node %q", their.Value, our.Name, our.Value)
		}
	}
	records, err := b.node.World.Format.NewForeign(older.Catalog, older.Mirrored)
	if err == nil {
		err = records.CheckAdds()
	}
	if err != nil {
		return err
	}
	if err := compat.CheckAdds(older.Sent, b.own.Sent); err != nil {
		return fmt.Errorf("their clients could not follow it: %w", err)
	}
	return nil
}

// checkStoredWorld is for a new build that finds the cluster stopped. It may then differ in any way, if it can read all
// of the stored world. Each region is converted later, by the worker that claims it.
func (b *builds) checkStoredWorld(ctx context.Context) error {
	n := b.node
	n.Store.Tasks.Drain()
	b.stopped = len(n.Members.Leases) == 0
	if !b.stopped || b.isInForce(ctx) {
		return nil
	}
	for region, revision := range n.Members.revisions {
		if revision == 0 { // it has never had a worker
			continue
		}
		failure := journal.Check(ctx, n.Store.Journals, n.World.Format, uint16(region))
		if b.isInForce(ctx) { // a node like this one has finished first, and the journals are changing
			return nil
		}
		if failure != nil {
			return fmt.Errorf("this node cannot open region %d of the cluster %q, which is left as it was: %w", region, n.Store.Name, failure)
		}
	}
	n.Store.Tasks.Drain()
	b.stopped = len(n.Members.Leases) == 0
	return nil
}

func (b *builds) isInForce(ctx context.Context) bool {
	stored, _ := b.node.Store.Values.Get(ctx, termsKey) // join meets a failure too
	t, _ := parseTerms(stored.Value)
	return t.isInForce(b.own)
}

// follow ends a node that was taken for stopped, or that started at the same moment as one of another build.
func (b *builds) follow(change store.Change) {
	if b.revision == 0 || change.Revision <= b.revision {
		return
	}
	if err := b.take(change); err != nil {
		b.node.Store.Tasks.Fail(err)
	}
}

func (b *builds) take(change store.Change) error {
	n := b.node
	t, err := parseTerms(change.Value)
	own := t.find(b.own)
	if own == nil || b.revision != 0 && own.Number != b.own.Number {
		return errors.Join(fmt.Errorf("the cluster %q has started again without this node", n.Store.Name), err)
	}
	b.own.Number, b.revision, b.translators[own.Number] = own.Number, change.Revision, nil
	for _, other := range t.Builds {
		if _, known := b.translators[other.Number]; !known && err == nil {
			b.translators[other.Number], err = newTranslator(n, other)
		}
	}
	n.Members.InForce = t.InForce
	n.Members.Version++
	return err
}

// promote puts a worker's build in force once that has as many workers as the one before.
func (b *builds) promote() {
	members := b.node.Members
	if b.own.Number <= members.InForce || b.promotedAt == members.Version {
		return
	}
	b.promotedAt = members.Version
	if !members.Works(members.Self) || len(members.Workers(b.own.Number)) < len(members.Workers(members.InForce)) {
		return
	}
	own := b.own
	b.node.Store.Values.Amend(termsKey, func(old []byte) ([]byte, bool) {
		t, _ := parseTerms(old)
		found := t.find(own)
		due := found != nil && found.Number == own.Number && t.InForce < own.Number
		t.InForce = own.Number
		return t.marshal(), due
	})
}
