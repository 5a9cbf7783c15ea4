package modeltest

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

// graceTicks is how long a command may name what its sender no longer receives.
const graceTicks = 60

// notice is the model's event.
type notice struct {
	tick     int
	reliable bool
	// refs starts with the involved entities.
	refs     []*thing
	involved int
	isFor    func(*player) bool
	to       map[*player]bool
}

// mail is one client's events and commands.
type mail struct {
	firstFrame int
	heard      map[int]bool // by serial
	nextSerial int
	// Commands count on from one client of a player to the next.
	firstCommand, commands, handled int
}

func (g *game) emit(t *thing) {
	n := &notice{tick: g.tick, reliable: !g.oneIn(4), refs: []*thing{t, g.pick()}, to: map[*player]bool{}}
	var to sightline.Recipients
	switch target, at := g.anyPlayer(), t.place(); g.random.IntN(8) {
	case 0:
		to, n.isFor = sightline.ToEveryone(), func(*player) bool { return true }
	case 1:
		to, n.isFor = sightline.ToPlayers(target.id), func(p *player) bool { return p == target }
	case 2:
		team := target.team
		to, n.isFor = sightline.ToTeam(team), func(p *player) bool { return team != 0 && p.team == team }
	case 3:
		at.valid = true
		to = sightline.Near(spatial.Layer(at.layer), spatial.Point{X: g.metres(at.x), Y: g.metres(at.y)}, 25)
		n.isFor = func(p *player) bool { return g.pawn(p) != nil && at.within(25, g.pawn(p).place()) }
	default:
		n.involved = 1
		if n.refs[1] != nil && g.oneIn(2) {
			n.involved = 2
		}
		to = sightline.Involving([]entity{t.entity, entityOf(n.refs[1])}[:n.involved]...)
		n.isFor = func(p *player) bool { return n.shows(0, p) && n.shows(n.involved-1, p) }
	}
	event := Happening{len(g.notices), []entity{t.entity, entityOf(n.refs[1])}}
	g.notices = append(g.notices, n)
	if n.reliable {
		require.NoError(g.t, sightline.Emit(g.server, event, to))
	} else {
		require.NoError(g.t, sightline.Emit(g.server, Spark(event), to))
	}
	if g.oneIn(5) { // as after a hit
		g.spawnOrDespawn(t)
	}
}

// shows reports whether a player received a referenced entity at the event's commit, or was told then of its end.
func (n *notice) shows(index int, p *player) bool {
	t := n.refs[index]
	return t != nil && (p.at(n.tick, t.label) != nil || t.diedAt == n.tick && p.at(n.tick-1, t.label) != nil)
}

// address follows the model's commit.
func (g *game) address() {
	for i := len(g.notices) - 1; i >= 0 && g.notices[i].tick == g.tick; i-- {
		for _, p := range g.model.players {
			g.notices[i].to[p] = g.notices[i].isFor(p)
		}
	}
}

// lasted reports whether a player received a referenced entity from the event until now, or until it died.
func (n *notice) lasted(index int, p *player, now int) bool {
	if t := n.refs[index]; t.dead {
		now = t.diedAt - 1
	}
	return n.stayed(index, p, now)
}

// stayed reports whether a player has received a referenced entity ever since the event.
func (n *notice) stayed(index int, p *player, until int) bool {
	for tick := n.tick; tick <= until; tick++ {
		if n.refs[index] == nil || p.at(tick, n.refs[index].label) == nil {
			return false
		}
	}
	return true
}

func (c *client) listenForEvents() {
	c.heard = map[int]bool{}
	c.OnConnect(func() {
		if c.firstFrame == 0 {
			c.firstFrame = c.frame()
		}
	})
	sightline.OnEvent(c.Client, c.hear)
	sightline.OnEvent(c.Client, func(spark Spark) { c.hear(Happening(spark)) })
}

func (c *client) hear(event Happening) {
	n := c.game.notices[event.Serial]
	if !n.to[c.player] || c.heard[event.Serial] || n.reliable && event.Serial < c.nextSerial || !n.reliable && n.tick != c.frame() {
		c.failf("event %d is not for it, or came twice or out of order: %+v", event.Serial, n)
	}
	c.heard[event.Serial] = true
	if n.reliable {
		c.nextSerial = event.Serial
	}
	for i, ref := range event.Refs {
		switch {
		case ref.IsZero() && (i < n.involved && !n.refs[i].dead || n.stayed(i, c.player, c.frame())):
			c.failf("reference %d of event %d is empty: %+v", i, event.Serial, n)
		case !ref.IsZero() && (!n.shows(i, c.player) || c.labelOf(ref) != n.refs[i].label || c.told[ref] == nil):
			c.failf("reference %d of event %d is entity %d: %+v", i, event.Serial, c.labelOf(ref), n)
		}
		c.checkWhole(ref)
	}
}

// undelivered also fails the test for an event that a prompt client missed.
func (c *client) undelivered() error {
	for serial, n := range c.game.notices {
		if !n.to[c.player] || n.tick < c.firstFrame || c.heard[serial] {
			continue
		}
		if c.isPrompt() && n.tick > c.calmFrom() {
			c.failf("it missed event %d on a faultless link: %+v", serial, n)
		}
		if n.reliable && (n.involved == 0 || n.lasted(0, c.player, c.game.tick) && n.lasted(n.involved-1, c.player, c.game.tick)) {
			return fmt.Errorf("player %d lacks event %d: %+v", c.id, serial, n)
		}
	}
	if max(c.handled, c.firstCommand) < c.commands {
		return fmt.Errorf("the server has handled %d of the %d commands of player %d", c.handled, c.commands, c.id)
	}
	return nil
}

// sendCommand names the entity that came last, once.
func (c *client) sendCommand() {
	if held := c.told[c.latest]; held != nil {
		require.NoError(c.game.t, sightline.Send(c.Client, Command{c.commands, c.latest, held.label}))
		c.commands, c.latest = c.commands+1, entity{}
	}
}

func (g *game) checkCommand(from sightline.PlayerID, command Command) {
	c, t := g.clientOf(from), g.things[command.Label]
	if command.Serial >= c.firstCommand && command.Serial != max(c.handled, c.firstCommand) {
		c.failf("command %d came after %d others", command.Serial, c.handled)
	}
	c.handled = command.Serial + 1
	recent := false
	for tick := g.tick - 1 - graceTicks; tick < g.tick; tick++ {
		recent = recent || c.at(tick, t.label) != nil
	}
	switch {
	case !command.Target.IsZero() && (command.Target != t.entity || t.dead || !recent):
		c.failf("a command for entity %d resolved to %v", t.label, command.Target)
	case command.Target.IsZero() && !t.dead && c.isPrompt():
		c.failf("a command for entity %d resolved to nothing", t.label)
	}
}
