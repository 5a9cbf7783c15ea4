package scenario

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

type player struct {
	*sightlinetest.Client
	gateway *sightline.Server
	heard   []string
	view    view
	// down and deaf are the state of the link.
	down, deaf bool
	// losing is set from lose-input until the server has noticed. lostTick is the tick of the input to lose.
	losing             bool
	lostTick, lostEver uint64
}

// cut is a connection that loses what is sent while closed says so.
type cut struct {
	transport.Conn
	closed func() bool
}

func (c cut) Send(packet []byte) error {
	if c.closed() {
		return nil
	}
	return c.Conn.Send(packet)
}

func (r *run) join(args []string) (bool, error) {
	letter := args[0]
	if len(letter) != 1 || letter < "A" || letter > "Z" {
		r.Fatalf("want a capital letter, got %q", letter)
	}
	p := &player{gateway: r.stage.Gateways[len(r.letters)%len(r.stage.Gateways)]}
	r.game.Server = p.gateway
	serverEnd, clientEnd := r.pair()
	clientEnd = cut{clientEnd, func() bool {
		return p.down || p.deaf || p.lostTick != 0 && p.Stats().ServerTick+r.stage.Lead < p.lostTick
	}}
	p.view = ownView{r, p}
	if r.stage.Seat != nil {
		p.view, clientEnd = r.seat(clientEnd)
	}
	p.Client = r.game.JoinOver(r.game.AddPlayer(), cut{serverEnd, func() bool { return p.down }}, clientEnd)
	r.players[letter], r.letters[p.ID], r.clients[letter] = p, letter, append(r.clients[letter], p.Client)
	p.listen()
	sightline.ProvideInput(p.Client.Client, func(sightline.Entity) (Nudge, bool) {
		p.losing = p.losing && p.inputsLost() == p.lostEver
		if p.losing && p.lostTick == 0 {
			p.lostTick = p.Now()
		}
		return Nudge{true}, p.losing
	})
	return true, r.stage.Settle()
}

func (p *player) listen() {
	c := p.Client.Client
	hear := func(prefix, suffix string) func(sightline.Entity) {
		return func(e sightline.Entity) { p.heard = append(p.heard, prefix+":"+nameOf(c, e)+suffix) }
	}
	c.OnSpawned(hear("spawned", ""))
	c.OnConfirmed(hear("confirmed", ""))
	c.OnDropped(func(e sightline.Entity, _ sightline.Drop) { hear("dropped", "")(e) })
	c.OnRemoved(func(e sightline.Entity, why sightline.Reason) { hear(why.String(), "")(e) })
	sightline.OnEvent(c, func(event Event) { p.heard = append(p.heard, "event:"+event.Name) })
	for key, n := range numbers {
		n.onCleared(c, hear("cleared", "."+key))
	}
}

func (p *player) inputsLost() (lost uint64) {
	for _, stats := range p.gateway.Stats().Players {
		if stats.Player == p.ID {
			lost = stats.InputsLost
		}
	}
	return lost
}

func (r *run) loseInput(args []string) (bool, error) {
	p := r.player(args[0])
	p.losing, p.lostTick, p.lostEver = true, 0, p.inputsLost()
	return true, nil
}

func (r *run) link(args []string) (bool, error) {
	p, state := r.player(args[0]), r.choice(args[1], "down", "deaf", "up")
	p.down, p.deaf = state == 0, state == 1
	return true, nil
}

func (r *run) predict(args []string) (bool, error) {
	p, name, list := r.player(args[0]), r.name(args[1]), r.settings(args[3:])
	prefab, _ := r.prefab(&list)
	if len(list) > 0 {
		r.Fatalf("unknown attribute %q", list[0].key)
	}
	_, err := p.SpawnPredicted(p.ID, r.key(args[2]), prefab, func(e sightline.Entity) { sightline.Set(p, e, name) })
	return true, err
}

func (r *run) discard(args []string) (bool, error) {
	p := r.player(args[0])
	return true, p.Discard(p.find(args[1], true))
}

func (p *player) isPending(e sightline.Entity) bool {
	return sightline.Get[sightline.Pending](p, e) != nil
}

// find chooses by pending if two entities have the name.
func (p *player) find(name string, pending bool) (found sightline.Entity) {
	for e, own := range sightline.All[Name](p) {
		if own.String() == name && (found.IsZero() || p.isPending(e) == pending) {
			found = e
		}
	}
	return found
}
