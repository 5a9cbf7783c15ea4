package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
)

// A seat is a player's session. Gateways change it, by compare-and-set.
type seat struct {
	Gateway uint64
	// Accepted players leave when their session ends. Joined ones have had a connection.
	Accepted, Joined bool
	// Tokens are the newest, and the one before until the client has acked that.
	Tokens [2]tokenHash
}

// A tokenHash is of no use to whoever reads it from JetStream.
type tokenHash = [sha256.Size]byte

func seatKey(id ecs.PlayerID) string { return fmt.Sprint("seat.", id) }

func (n *node) followSeat(id ecs.PlayerID, change store.Change) {
	s, err := exact.Unmarshal[seat](change.Value, nil)
	if len(change.Value) == 0 {
		n.depart(id, removed)
	} else if p := n.presume(id); err == nil && p != nil && change.Revision > p.revision {
		delete(n.presumed, id)
		n.change(p, func() { p.seat, p.revision = s, change.Revision })
	}
}

// newSeat gives a new player the next id.
func (n *node) newSeat(ctx context.Context, s seat) (ecs.PlayerID, store.Change, error) {
	number, err := n.playerIDs.Next(ctx)
	if err != nil {
		return 0, store.Change{}, err
	}
	id := ecs.PlayerID(number)
	change, err := n.store.Edit(ctx, seatKey(id), func([]byte) ([]byte, bool) { return exact.Marshal(nil, &s, nil), true })
	return id, change, err
}

// AddPlayer waits for JetStream. It returns 0 if that does not answer.
func (n *node) AddPlayer() ecs.PlayerID {
	ctx, cancel := context.WithTimeout(context.Background(), min(n.config.Lease/2, defaultLease))
	defer cancel()
	var s seat
	if n.gateway() {
		s.Gateway = n.id
	}
	id, change, err := n.newSeat(ctx, s)
	if err != nil {
		n.report(fmt.Errorf("adding a player: %w", err))
		return 0
	}
	n.followSeat(id, change)
	return id
}

// unseat deletes a player, unless there is a seat that over does not agree to end.
func (n *node) unseat(id ecs.PlayerID, over func(context.Context, seat) bool) {
	n.store.Go(func(ctx context.Context) func() {
		now, err := n.store.Edit(ctx, seatKey(id), func(old []byte) ([]byte, bool) {
			s, err := exact.Unmarshal[seat](old, nil)
			return nil, err != nil || over(ctx, s)
		})
		for kind := uint8(0); kind < goneFact && err == nil && len(now.Value) == 0; kind++ {
			_, err = n.store.Edit(ctx, factKey(id, kind), func([]byte) ([]byte, bool) { return nil, true })
		}
		if err != nil {
			return nil
		}
		return func() {
			if n.followSeat(id, now); n.players[id] != nil && n.players[id].ending {
				n.players[id].ending = false
				n.world.Rewrite(id)
			}
		}
	})
}

// RemovePlayer leaves the seat to its gateway if that is there, so that the client hears the reason first.
func (n *node) RemovePlayer(id ecs.PlayerID, why leaving) bool {
	p := n.players[id]
	if p == nil {
		return false
	}
	f := fact{Player: id, Kind: goneFact, Value: exact.Marshal(nil, &why, nil)}
	if n.broadcast(letter{kind: factLetter, body: seal(n, f)}, true); n.peers[p.Gateway] == nil {
		n.unseat(id, anySeat)
	} else {
		n.removals[id] = n.tick
	}
	n.learn(f)
	return true
}

// confirmRemovals ends the seats that were left to a gateway, in case that died first.
func (n *node) confirmRemovals() {
	for id, tick := range n.removals {
		if tick+n.second < n.tick {
			delete(n.removals, id)
			n.unseat(id, anySeat)
		}
	}
}

func anySeat(context.Context, seat) bool { return true }
