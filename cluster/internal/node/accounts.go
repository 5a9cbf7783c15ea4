package node

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"

	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
)

// accountKey holds the id of an identity's player. It is a hash, since an identity is the game's text, and a key is a subject.
func accountKey(identity string) string {
	return fmt.Sprintf("account.%x", sha256.Sum256([]byte(identity)))
}

// swapAccount gives an identity to a player, or with 0 to none, if it is still from's. It returns whose it then is.
func (s *SessionStore) swapAccount(ctx context.Context, identity string, from, to ecs.PlayerID) (ecs.PlayerID, error) {
	now, err := s.values.Edit(ctx, accountKey(identity), func(old []byte) (value []byte, write bool) {
		if to != 0 {
			value = strconv.AppendUint(nil, uint64(to), 10)
		}
		return value, from != to && ecs.PlayerID(store.ParseNumber(old)) == from
	})
	return ecs.PlayerID(store.ParseNumber(now.Value)), err
}

// CreateOnce is Create, unless the identity has a player: takeOver may then change that player's session, as in Edit.
// Of the nodes that do this at once, one creates a player who stays. A new session is Joining, and has no Identity yet, so
// that the game's OnLeave does not take one that has lost for the account's.
func (s *SessionStore) CreateOnce(ctx context.Context, identity string, session Session, takeOver func(*Session) bool) (
	id ecs.PlayerID, change store.Change, created bool, err error,
) {
	session.HasAccount, session.Joining = true, true
	holder, err := s.swapAccount(ctx, identity, 0, 0)
	for err == nil {
		change, err = s.takeOver(ctx, holder, takeOver)
		if err != nil || len(change.Value) > 0 {
			return holder, change, false, err
		}
		id, change, err = s.Create(ctx, session)
		if err != nil {
			break
		}
		holder, err = s.swapAccount(ctx, identity, holder, id)
		if err == nil && holder == id {
			return id, change, true, nil
		}
		_, failed := s.delete(ctx, id, anySession)
		err = cmp.Or(err, failed)
	}
	return 0, store.Change{}, false, err
}

// add makes a player who stays until the game removes them, unless the identity has a player.
func (s *SessionStore) add(ctx context.Context, gateway uint64, identity string) (id ecs.PlayerID, change store.Change, err error) {
	if identity == "" {
		return s.Create(ctx, Session{Gateway: gateway})
	}
	for created := false; err == nil && len(change.Value) == 0; {
		// Until its second write it is Accepted, so that it is cleared away if this node dies.
		id, change, created, err = s.CreateOnce(ctx, identity, Session{Gateway: gateway, Accepted: true}, func(*Session) bool { return false })
		if created {
			change, err = s.Edit(ctx, id, func(session *Session) bool {
				session.Identity, session.Accepted, session.Joining = identity, false, false
				return true
			})
		}
	}
	return id, change, err
}

// takeOver returns no value if the holder has no session. One whose join is not done is ended, since its gateway may have
// died before the game's OnJoin.
func (s *SessionStore) takeOver(ctx context.Context, holder ecs.PlayerID, edit func(*Session) bool) (store.Change, error) {
	if holder == 0 {
		return store.Change{}, nil
	}
	now, err := s.delete(ctx, holder, func(_ context.Context, session Session) bool { return session.Joining })
	if err != nil || len(now.Value) == 0 {
		return now, err
	}
	return s.Edit(ctx, holder, edit)
}
