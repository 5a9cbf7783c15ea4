package page

import (
	"math"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/spatial"
)

// A view is all that a tab is sent to draw the player's view. Everything in it comes from the tab's client.
type view struct {
	Player    sightline.PlayerID    `json:"player"`
	Hero      uint64                `json:"hero"`
	Districts uint16                `json:"districts"`
	Buttons   map[string]button     `json:"buttons"`
	Choice    choice                `json:"choice"`
	Sprites   []sprite              `json:"sprites"`
	Lights    []light               `json:"lights"`
	Events    []event               `json:"events,omitempty"`
	Stats     sightline.ClientStats `json:"stats"`
	// SecondsLeft are those of the match, or once that is over, of the break.
	SecondsLeft uint64 `json:"secondsLeft"`
	MatchOver   bool   `json:"matchOver,omitempty"`
}

// A light is what one of the team's heroes or towers sees.
type light struct {
	X       float64   `json:"x"`
	Y       float64   `json:"y"`
	Radius  float64   `json:"radius"`
	Outline []float64 `json:"outline"` // x, y, x, y and so on
}

// offScreen is the distance, in metres, past which no light reaches the screen.
const offScreen = 60

func (t *tab) view() view {
	stats := t.Stats()
	v := view{
		Player: t.Player(), Hero: idOf(t.hero), Events: t.events, Stats: stats,
		Districts: sightline.Get[game.Town](t, t.hero).Districts,
	}
	v.Buttons, v.Choice = t.buttons()
	over, ticksLeft := game.MatchClock(stats.ServerTick) // the tick that the score is from
	v.MatchOver, v.SecondsLeft = over, (ticksLeft+game.TickRate-1)/game.TickRate
	t.events = nil
	camera, _ := t.DrawInWorld(t.hero)
	for e, look := range sightline.All[game.Look](t) {
		at, drawn := t.DrawInWorld(e)
		if !drawn { // such as a bomb that the client has cleared away ahead of the server
			continue
		}
		s := newSprite(t.Sim, e, at, t.timeOf(e))
		s.Riding = look.Kind == game.KindHero && !t.DrawnParent(e).IsZero()
		inventory, _ := sightline.StoreOf[game.Inventory](t).Get(e)
		loot, shown := sightline.StoreOf[game.Loot](t).Get(e)
		s.Items, s.LootShown = append(append(s.Items, inventory.Items...), loot.Items...), shown
		v.Sprites = append(v.Sprites, s)

		radius := map[game.Kind]float64{game.KindHero: game.HeroSight, game.KindTower: game.TowerSight}[look.Kind]
		if radius > 0 && look.Team == game.TeamOf(v.Player) && at.GroundDistanceSquared(camera) < offScreen*offScreen {
			v.Lights = append(v.Lights, t.lightAt(at, radius))
		}
	}
	return v
}

// timeOf is the tick at which an entity is drawn: ahead of the server for the player's own, and behind it for the rest.
func (t *tab) timeOf(e sightline.Entity) uint64 {
	if sightline.Get[sightline.Predicted](t, e) != nil {
		return t.Now()
	}
	return uint64(t.DrawnTick())
}

func (t *tab) lightAt(eye spatial.Point, radius float64) light {
	l := light{X: centimetres(eye.X), Y: centimetres(eye.Y), Radius: radius, Outline: []float64{}}
	for _, corner := range t.Walls.Outline(nil, 0, eye, radius, spatial.Cone{}) {
		l.Outline = append(l.Outline, centimetres(corner.X), centimetres(corner.Y))
	}
	return l
}

// centimetres rounds metres, to keep the JSON short.
func centimetres(metres float64) float64 { return math.Round(metres*100) / 100 }
