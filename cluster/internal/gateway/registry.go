package gateway

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/session"
)

// registry stores the host's sessions in JetStream, where any gateway can resume them.
type registry struct {
	store     *store.Store
	members   *node.Members
	directory *node.Directory
	sessions  *node.Sessions
	stored    *node.SessionStore
	joins     *joins
	names     *namesLog
}

func hashOf(token session.Token) (hash node.TokenHash) {
	if token != (session.Token{}) {
		hash = sha256.Sum256(token[:])
	}
	return hash
}

// Register asks JetStream about a token only if the directory has it, so that strangers cost nothing there.
func (r *registry) Register(claim host.Claim, seated func(host.Seat)) {
	holder := r.directory.ByToken[hashOf(claim.Offered)]
	var former host.FormerNames
	answer := func(seat host.Seat) {
		seat.ByToken, seat.Former = seat.Player == holder, former
		seated(seat)
	}
	id, offered, fresh := claim.Player, hashOf(claim.Offered), hashOf(claim.Fresh)
	if id == 0 && offered != (node.TokenHash{}) {
		id = r.directory.ByToken[offered]
		if id == 0 || r.directory.Players[id].Ending {
			// A gateway that is cut off may only not know the token yet.
			answer(host.Seat{Unavailable: !r.members.Alive(r.members.Self) || !r.store.Connection.Connected()})
			return
		}
	}
	if p := r.directory.Players[r.sessions.FindPlayer(claim.Login.Identity)]; p != nil && p.Ending && claim.Login.TakesOver() {
		answer(host.Seat{Outdated: true})
		return
	}
	findFormer := func() host.FormerNames { return nil }
	if p := r.directory.Players[holder]; p != nil && p.Gateway != r.members.Self && r.names.needed {
		findFormer = r.names.find(p.Gateway, holder)
	}
	r.store.Tasks.Go(func(ctx context.Context) func() {
		former = findFormer() // first, since the log is kept only while some session is its gateway's
		ctx, cancel := context.WithTimeout(ctx, max(r.store.Lease, node.DefaultLease))
		defer cancel()
		var change store.Change
		var resumed bool
		var err error
		if id == 0 {
			id, change, resumed, err = r.logIn(ctx, &claim.Login, fresh)
		} else {
			change, resumed, err = r.moveHere(ctx, id, claim.Player != 0, offered, fresh)
		}
		if err != nil {
			return func() { answer(host.Seat{Unavailable: true}) }
		}
		return func() {
			r.sessions.Follow(id, change)
			switch {
			case r.directory.ByToken[fresh] != id:
				answer(host.Seat{})
			case r.directory.Players[id].Joining && (claim.Outdated() || r.isEarly(&claim.Login, id)):
				r.sessions.End(id, func(context.Context, node.Session) bool { return true })
				answer(host.Seat{Outdated: true})
			default:
				r.joins.admit(id, claim, resumed, answer)
			}
		}
	})
}

// Knows asks only the directory.
func (r *registry) Knows(token session.Token) bool { return r.directory.ByToken[hashOf(token)] != 0 }

// FindPlayer looks in the whole cluster.
func (r *registry) FindPlayer(identity string) ecs.PlayerID { return r.sessions.FindPlayer(identity) }

// logIn makes a player for a login, or takes over the one that its identity has.
func (r *registry) logIn(ctx context.Context, login *lobby.Login, fresh node.TokenHash) (id ecs.PlayerID, change store.Change, resumed bool, err error) {
	made := node.Session{Gateway: r.members.Self, Accepted: true, Joined: true, Tokens: [2]node.TokenHash{fresh}}
	if !login.TakesOver() {
		id, change, err = r.stored.Create(ctx, made)
		return id, change, false, err
	}
	id, change, created, err := r.stored.CreateOnce(ctx, login.Identity, made, func(s *node.Session) bool {
		if s.Tokens[0] == fresh { // the write before this one did succeed
			return false
		}
		resumed = s.Joined
		s.Gateway, s.Joined, s.Tokens = made.Gateway, true, made.Tokens
		return true
	})
	return id, change, resumed && !created, err
}

// isEarly reports a login whose identity has another player, who is about to leave.
func (r *registry) isEarly(login *lobby.Login, id ecs.PlayerID) bool {
	other := r.directory.Players[r.sessions.FindPlayer(login.Identity)]
	return login.TakesOver() && other != nil && other.ID != id && other.HasAccount
}

// moveHere takes a session over, if the game has vouched for its player or the client has offered one of its tokens.
func (r *registry) moveHere(ctx context.Context, id ecs.PlayerID, vouched bool, offered, fresh node.TokenHash) (change store.Change, resumed bool, err error) {
	change, err = r.stored.Edit(ctx, id, func(s *node.Session) bool {
		valid := offered != (node.TokenHash{}) && slices.Contains(s.Tokens[:], offered)
		if s.Tokens[0] == fresh || !vouched && !valid {
			return false
		}
		if !valid {
			offered = node.TokenHash{}
		}
		resumed = s.Joined
		s.Gateway, s.Joined, s.Tokens = r.members.Self, true, [2]node.TokenHash{fresh, offered}
		s.Joining = s.Joining && !valid // a client has a token only once its join is done
		return true
	})
	return change, resumed, err
}

// Revoke leaves alone a session that has moved on, since its client may have used this very token for that.
func (r *registry) Revoke(id ecs.PlayerID, token session.Token) {
	r.stored.Amend(id, func(s *node.Session) bool {
		at := slices.Index(s.Tokens[:], hashOf(token))
		if at < 0 || s.Gateway != r.members.Self {
			return false
		}
		s.Tokens[at] = node.TokenHash{}
		return true
	})
}
