// Package bot plays the game through a client, and so knows no more than a person would.
package bot

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// thinkEvery is in ticks. It is also a bot's reaction time.
const thinkEvery = game.TickRate / 3

type bot struct {
	*sightline.Client
	random *rand.Rand
	route  route

	hero      sightline.Entity
	at        sightline.Position
	stroll    sightline.Position   // where it goes when it sees nothing better
	emptied   map[game.Tile]uint64 // when it last found each crate empty
	nextUse   uint64               // it waits to see what came of a command
	nextRide  uint64               // the tick from which it would board a truck, or leave the one it rides
	nextThink uint64
}

// Drive has a bot give the client's inputs and commands.
func Drive(client *sightline.Client, seed uint64) {
	b := &bot{Client: client, random: rand.New(rand.NewPCG(seed, 1)), emptied: map[game.Tile]uint64{}}
	game.SetupClient(client, b.controls)
}

func (b *bot) controls(hero sightline.Entity) (controls game.Controls) {
	b.hero, b.at = hero, game.Place(b.Sim, hero)
	if b.Now() >= b.nextThink {
		b.nextThink = b.Now() + thinkEvery
		b.useSomething()
		controls.Bomb = b.think()
	}
	if next, found := b.route.next(b.at); found {
		distance := max(game.Distance(b.at, next), 0.01)
		const pace = 0.8 * game.FullTilt // a person can outrun them
		controls.X, controls.Y = int8(pace*(next.X-b.at.X)/distance), int8(pace*(next.Y-b.at.Y)/distance)
	}
	return controls
}

// think chooses where to go, and reports whether to plant a bomb.
func (b *bot) think() (bomb bool) {
	town, team := *sightline.Get[game.Town](b, b.hero), game.TeamOf(b.Player())
	inventory, _ := sightline.StoreOf[game.Inventory](b).Get(b.hero)
	laden := len(inventory.Items) >= 4 && slices.Contains(inventory.Items, game.ItemGem)
	if b.stroll == (sightline.Position{}) || game.Distance(b.at, b.stroll) < 4 || b.random.IntN(60) == 0 {
		b.stroll = b.somewhereNear(town)
	}
	if len(inventory.Items) > 0 && b.random.IntN(90) == 0 {
		send(b, game.FireFlare{})
	}

	goal, least := b.stroll, 25.0
	for e, look := range sightline.All[game.Look](b) {
		at := game.Place(b.Sim, e)
		cost := game.Distance(b.at, at)
		switch enemy := look.Team != team; {
		case look.Kind == game.KindBase && !enemy && laden:
			cost -= 1000
		case look.Kind == game.KindCrate && b.worthOpening(e) && len(inventory.Items) < game.Pockets:
		case look.Kind == game.KindTower && enemy, look.Kind == game.KindHero && enemy && b.Parent(e).IsZero():
			bomb = bomb || cost < game.BlastRadius-0.5
			cost *= 2
		default:
			continue
		}
		if cost < least && (look.Kind == game.KindBase || !b.friendIsNearer(at)) {
			goal, least = at, cost
		}
	}
	b.route.find(town, game.TileAt(b.at), game.TileAt(goal))
	return bomb || b.random.IntN(80) == 0
}

// friendIsNearer keeps a team from running in one pack.
func (b *bot) friendIsNearer(goal sightline.Position) bool {
	for e := range sightline.All[game.Hero](b) {
		if game.TeamOf(b.Owner(e)) == game.TeamOf(b.Player()) && game.Distance(game.Place(b.Sim, e), goal) < game.Distance(b.at, goal) {
			return true
		}
	}
	return false
}

func (b *bot) somewhereNear(town game.Town) sightline.Position {
	side := float64(town.Tiles()) * game.TileSize
	near := func(x float64) float64 { return math.Min(math.Abs(x+b.random.Float64()*90-45), side-1) }
	return sightline.Position{X: near(b.at.X), Y: near(b.at.Y)}
}

func (b *bot) worthOpening(crate sightline.Entity) bool {
	tile := game.TileAt(game.Place(b.Sim, crate))
	if loot, shown := sightline.StoreOf[game.Loot](b).Get(crate); shown && len(loot.Items) == 0 {
		b.emptied[tile] = b.Now()
	}
	return b.emptied[tile] == 0 || b.Now() > b.emptied[tile]+30*game.TickRate
}

func (b *bot) useSomething() {
	offer := game.OfferTo(b.Sim, b.hero)
	if offer.Obstacle != game.NoObstacle || b.Now() < b.nextUse {
		return
	}
	var wanted bool
	switch offer.Action {
	case game.OpenDoor:
		wanted = true
	case game.OpenCrate, game.Take:
		wanted = b.worthOpening(offer.Target)
	case game.Board, game.GetOff:
		wanted = b.Now() >= b.nextRide
		if wanted {
			b.nextRide = b.Now() + 8*game.TickRate
		}
	}
	if wanted {
		b.nextUse = b.Now() + 2*thinkEvery
		send(b, offer.Use)
	}
}

// send drops a command that cannot go. The bot will think again, and the client's next update reports a lost connection.
func send[T any](b *bot, command T) { _ = sightline.Send(b.Client, command) }
