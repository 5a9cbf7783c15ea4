package node

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
)

// A Session is stored for each player. Gateways change it, by compare-and-set.
type Session struct {
	Gateway uint64
	// Accepted players leave when their session ends. Joined ones have had a connection.
	Accepted, Joined bool
	// Tokens are the newest, and the one before until the client has acked that.
	Tokens [2]TokenHash
	// Identity is "" for a player who has none.
	Identity string
	// Joining is set until the game's OnJoin has taken effect on every worker. Until then no login takes the player over.
	Joining bool
	// HasAccount is set for the one player that a login with the identity takes over.
	HasAccount bool
}

// parseSession also reads the first format, which had no identities.
func parseSession(data []byte) (Session, error) {
	if session, err := codec.Unmarshal[Session](data, nil); err == nil {
		return session, nil
	}
	first, err := codec.Unmarshal[struct {
		Gateway          uint64
		Accepted, Joined bool
		Tokens           [2]TokenHash
	}](data, nil)
	return Session{Gateway: first.Gateway, Accepted: first.Accepted, Joined: first.Joined, Tokens: first.Tokens}, err
}

// A TokenHash is of no use to whoever reads it from JetStream.
type TokenHash = [sha256.Size]byte

// SessionStore reads and writes sessions in JetStream. Any goroutine may use it, but for Amend.
type SessionStore struct {
	values *store.Values
	ids    *store.Counter
}

func sessionKey(id ecs.PlayerID) string { return fmt.Sprint("seat.", id) }

// leaverKey keeps the identity of a session that has ended, for a worker that starts later and has yet to run OnLeave.
func leaverKey(id ecs.PlayerID) string { return fmt.Sprint("left.", id) }

// Create stores the session of a new player, who gets the next id.
func (s *SessionStore) Create(ctx context.Context, session Session) (ecs.PlayerID, store.Change, error) {
	number, err := s.ids.Next(ctx)
	if err != nil {
		return 0, store.Change{}, err
	}
	id := ecs.PlayerID(number)
	change, err := s.values.Put(ctx, sessionKey(id), codec.Marshal(nil, &session, nil))
	return id, change, err
}

// Edit stores a change to a session that exists, if edit reports one.
func (s *SessionStore) Edit(ctx context.Context, id ecs.PlayerID, edit func(*Session) bool) (store.Change, error) {
	return s.values.Edit(ctx, sessionKey(id), editing(edit))
}

// Amend is Edit in the background.
func (s *SessionStore) Amend(id ecs.PlayerID, edit func(*Session) bool) {
	s.values.Amend(sessionKey(id), editing(edit))
}

func editing(edit func(*Session) bool) func(old []byte) ([]byte, bool) {
	return func(old []byte) ([]byte, bool) {
		session, err := parseSession(old)
		if err != nil || !edit(&session) {
			return nil, false
		}
		return codec.Marshal(nil, &session, nil), true
	}
}

// delete returns the session as it then stands.
func (s *SessionStore) delete(ctx context.Context, id ecs.PlayerID, over func(context.Context, Session) bool) (store.Change, error) {
	var identity string
	now, err := s.values.Edit(ctx, sessionKey(id), func(old []byte) ([]byte, bool) {
		session, err := parseSession(old)
		identity = session.Identity
		ended := err != nil || over(ctx, session)
		if ended && identity != "" {
			_, err = s.values.Put(ctx, leaverKey(id), []byte(identity))
			return nil, err == nil // it fails only when the node stops
		}
		return nil, ended
	})
	for kind := uint8(0); kind < goneSetting && err == nil && len(now.Value) == 0; kind++ {
		_, err = s.values.Put(ctx, settingKey(id, kind), nil)
	}
	if err == nil && len(now.Value) == 0 && identity != "" {
		_, err = s.swapAccount(ctx, identity, id, 0)
	}
	return now, err
}

func anySession(context.Context, Session) bool { return true }
