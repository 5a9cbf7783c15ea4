package node

import (
	"context"
	"fmt"

	"github.com/sightline/sightline/cluster/internal/journal"
)

// agreeOnTerms lets a node with new terms start a cluster that has stopped, once it is sure that it can read all of the
// stored world. Each region is converted later, by the worker that claims it.
func (n *Node) agreeOnTerms(ctx context.Context, founding *manifest) error {
	n.World.SetFounding(founding.Types)
	stored, err := n.storedTerms(ctx)
	switch {
	case err != nil || n.terms.compare(stored) == nil:
	case n.isAlone():
		err = n.checkStoredWorld(ctx)
	case len(stored) == 0: // the others are of a release without terms, and so have the manifest's types
		if differs := n.manifest().compareTypes(founding); differs != nil {
			err = errRunning(n.Store, differs)
		}
	}
	if err != nil {
		return err
	}
	return n.terms.agree(ctx, n.Store, n.isAlone())
}

func (n *Node) isAlone() bool {
	n.Store.Drain()
	return len(n.Members.Leases) == 0
}

func (n *Node) storedTerms(ctx context.Context) ([]byte, error) {
	stored, err := n.Store.Edit(ctx, termsKey, func([]byte) ([]byte, bool) { return nil, false })
	return stored.Value, err
}

func (n *Node) checkStoredWorld(ctx context.Context) error {
	for region, revision := range n.Members.revisions {
		if revision == 0 { // it has never had a worker
			continue
		}
		failure := journal.Check(ctx, n.Store, n.World.Index, uint16(region))
		stored, err := n.storedTerms(ctx)
		if err != nil || n.terms.compare(stored) == nil { // a node like this one has finished first, and the journals are changing
			return err
		}
		if failure != nil {
			return fmt.Errorf("this node cannot open region %d of the cluster %q, which is left as it was: %w", region, n.Store.Name, failure)
		}
	}
	return nil
}
