package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/host"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// takeSessions has the game's callbacks run on workers, and keeps its observers to the gateway's own players.
func (g *gateway) takeSessions() {
	h := g.inner.Host
	h.Registry = g
	h.Left = append(h.Left, g.endSession)
	if len(g.game.Resumed) > 0 {
		h.Resumed = append(h.Resumed, func(id ecs.PlayerID) { g.mailTo(g.anchor(id), letter{kind: resumeLetter, player: id}) })
	}
	if len(g.game.Disconnected) > 0 {
		h.Disconnected = append(h.Disconnected, func(id ecs.PlayerID, cause error) {
			why, _ := errors.AsType[*transport.Closed](cause)
			g.mailTo(g.anchor(id), letter{kind: disconnectLetter, player: id, body: seal(&g.node, why)})
		})
	}
	for _, observers := range [...][]visibility.Observer{g.inner.Viewers.OnGained, g.inner.Viewers.OnLost} {
		for i, observe := range observers {
			observers[i] = func(id ecs.PlayerID, root ecs.Entity) {
				if h.Has(id) {
					observe(id, root)
				}
			}
		}
	}
}

func hashOf(token session.Token) (hash tokenHash) {
	if token != (session.Token{}) {
		hash = sha256.Sum256(token[:])
	}
	return hash
}

// Register asks JetStream about a token only if the directory has it, so that strangers cost nothing there.
func (g *gateway) Register(claim host.Claim, answer func(host.Seat)) {
	id, offered, fresh := claim.Player, hashOf(claim.Offered), hashOf(claim.Fresh)
	if id == 0 && offered != (tokenHash{}) {
		if id = g.byToken[offered]; id == 0 || g.players[id].ending {
			_, heard := g.members[g.id] // a gateway that is cut off may only not know the token yet
			answer(host.Seat{Unavailable: !heard || !g.store.Conn.IsConnected()})
			return
		}
	}
	g.store.Go(func(ctx context.Context) func() {
		ctx, cancel := context.WithTimeout(ctx, max(g.config.Lease, defaultLease))
		defer cancel()
		var change store.Change
		var resumed bool
		var err error
		if id == 0 {
			id, change, err = g.newSeat(ctx, seat{g.id, true, true, [2]tokenHash{fresh}})
		} else {
			change, resumed, err = g.moveSeat(ctx, id, claim.Player != 0, offered, fresh)
		}
		if err != nil {
			return func() { answer(host.Seat{Unavailable: true}) }
		}
		return func() {
			if g.followSeat(id, change); g.byToken[fresh] != id {
				answer(host.Seat{})
			} else if !resumed && g.mustIntroduce(claim) {
				g.introduce(id, claim.Identity, answer)
			} else if g.introductions[id] != nil {
				g.introductions[id].answer = answer // the game has connected the player again meanwhile
			} else {
				answer(host.Seat{Player: id, Resumed: resumed})
			}
		}
	})
}

func (g *gateway) moveSeat(ctx context.Context, id ecs.PlayerID, vouched bool, offered, fresh tokenHash) (change store.Change, resumed bool, err error) {
	change, err = g.store.Edit(ctx, seatKey(id), func(old []byte) ([]byte, bool) {
		s, err := exact.Unmarshal[seat](old, nil)
		valid := offered != (tokenHash{}) && slices.Contains(s.Tokens[:], offered)
		if err != nil || s.Tokens[0] == fresh || !vouched && !valid {
			return nil, false
		}
		if resumed = s.Joined; !valid {
			offered = tokenHash{}
		}
		s.Gateway, s.Joined, s.Tokens = g.id, true, [2]tokenHash{fresh, offered}
		return exact.Marshal(nil, &s, nil), true
	})
	return change, resumed, err
}

// Revoke leaves alone a seat that has moved on, since its client may have used this very token for that.
func (g *gateway) Revoke(id ecs.PlayerID, token session.Token) {
	hash := hashOf(token)
	g.store.Go(func(ctx context.Context) func() {
		_, _ = g.store.Edit(ctx, seatKey(id), func(old []byte) ([]byte, bool) { // it fails only when the node stops
			s, err := exact.Unmarshal[seat](old, nil)
			at := slices.Index(s.Tokens[:], hash)
			if err != nil || at < 0 || s.Gateway != g.id {
				return nil, false
			}
			s.Tokens[at] = tokenHash{}
			return exact.Marshal(nil, &s, nil), true
		})
		return nil
	})
}

// endSession ends the player too, unless the client has resumed at another gateway while this one was cut off.
func (g *gateway) endSession(id ecs.PlayerID) {
	g.disown(func(owner ecs.PlayerID) bool { return owner == id })
	delete(g.met, id)
	delete(g.anchors, id)
	p := g.players[id]
	if p != nil {
		p.ending = true
	}
	g.unseat(id, func(_ context.Context, s seat) bool { return p == nil || s.Gateway == g.id })
}

func (g *gateway) playerChanged(now, before *player) {
	g.followed = false
	here := now.Gateway == g.id && !now.ending
	switch {
	case here:
		g.meet(now.id)
		g.inner.Install(now.id, now.Accepted)
		if now.facts[budgetFact].Version != 0 {
			g.inner.SetBudget(now.id, now.budget)
		}
	case before.Gateway == g.id:
		g.inner.Evict(now.id, transport.Closed{Code: transport.Replaced, Reason: "the player connected again"})
		delete(g.anchors, now.id)
	}
	if g.met[now.id] {
		g.passWatch(now)
	}
	if here && before.Gateway != g.id || now.team != before.team && g.serves(g.id, now.id, false) {
		g.attend(now.id)
	}
	if here && now.watch != (visibility.Watch{}) {
		for id := range g.players {
			if id != now.id && g.serves(g.id, id, false) {
				g.attend(id)
			}
		}
	}
}

// attend has the server told all the hides and acquisitions of a player whose view it must now work out.
func (g *gateway) attend(id ecs.PlayerID) {
	if g.meet(id) {
		g.passWatch(g.players[id])
	}
	g.unattended[id] = true
}

// passWatch has another gateway's spectator follow nobody. It matters here only that nobody can follow a spectator.
func (g *gateway) passWatch(p *player) {
	watch := p.watch
	if p.Gateway != g.id && watch != (visibility.Watch{}) {
		watch = visibility.Watch{Player: p.id}
	}
	g.inner.Viewers.Spectate(p.id, watch)
}

func (g *gateway) playerLeft(p *player, why leaving) {
	if g.followed = false; g.met[p.id] {
		g.disown(func(owner ecs.PlayerID) bool { return owner == p.id })
	}
	g.inner.RemovePlayer(p.id, why)
	g.unmeet(p.id)
}
