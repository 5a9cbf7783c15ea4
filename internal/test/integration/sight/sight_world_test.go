package sight

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

// feature is one part of sight that a random world may use.
type feature uint32

const (
	teams feature = 1 << iota
	towers
	scopes // with hides
	spectators
	walls
	layers
	spheres
	wallHeights
	cones
	sizes
	ownTest
	margin
	linger
	lookAhead
	memories
	attachments  // with pieces
	armies       // many entities, most of them sources
	everyFeature = armies<<1 - 1
)

// thing is an entity as plain data.
type thing struct {
	id                      int
	alive, doomed           bool
	placed, piece, remember bool
	at                      spatial.Point
	layer                   spatial.Layer
	owner                   sightline.PlayerID
	scope                   sightline.Scope
	sight                   *sightline.Sight
	size                    float64
	above                   *thing
	hiddenFrom              sightline.PlayerID
}

func (t *thing) root() *thing {
	if t.piece {
		return t.above
	}
	return t
}

func (t *thing) top() *thing {
	for t.above != nil {
		t = t.above
	}
	return t
}

func (t *thing) isUnder(other *thing) bool {
	return t == other || t.above != nil && t.above.isUnder(other)
}

type member struct {
	id    sightline.PlayerID
	team  sightline.TeamID
	watch sightline.Watch
}

// world is a game as plain data, which changes at random. It uses nothing of the library but its types.
type world struct {
	*rand.Rand
	features feature
	side     float64
	tick     int
	members  []*member
	things   []*thing // the living, and those that died in this tick
	born     int
	walls    map[spatial.WallID]spatial.Wall
	lastWall spatial.WallID
	options  sightline.SightOptions
	// A calm world makes one change at a time, and then rests until wakesAt.
	calm    bool
	wakesAt int
}

func newWorld(seed uint64, features feature) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 5)), features: features, side: 30, walls: map[spatial.WallID]spatial.Wall{}}
	for id := range sightline.PlayerID(4) {
		w.members = append(w.members, &member{id: id + 1, team: w.team()})
	}
	if w.has(margin) {
		w.options.Margin = 3 * w.Float64()
	}
	if w.has(linger) {
		w.options.LingerTicks = 1 + w.IntN(4)
	}
	if w.has(lookAhead) {
		w.options.LookAhead = 1.5 * w.Float64()
	}
	return w
}

func (w *world) has(f feature) bool           { return w.features&f != 0 }
func (w *world) may(f feature, odds int) bool { return w.has(f) && w.IntN(odds) == 0 }
func (w *world) pick() *thing                 { return w.things[w.IntN(len(w.things))] }
func (w *world) player() sightline.PlayerID   { return w.members[w.IntN(len(w.members))].id }

func (w *world) team() sightline.TeamID {
	if w.has(teams | towers) {
		return sightline.TeamID(w.IntN(3))
	}
	return 0
}

func (w *world) layer() spatial.Layer {
	if w.may(layers, 3) {
		return 1
	}
	return 0
}

func (w *world) point() spatial.Point {
	p := spatial.Point{X: w.side * w.Float64(), Y: w.side * w.Float64()}
	if w.has(spheres | wallHeights) {
		p.Height = 8 * w.Float64()
	}
	return p
}

// change moves the world on by a tick.
func (w *world) change() {
	w.tick++
	w.things = slices.DeleteFunc(w.things, func(t *thing) bool { return !t.alive })
	if w.calm && w.tick > 1 {
		w.stir()
		return
	}
	population := 40
	if w.has(armies) {
		population, w.side = 240, 60
	}
	for len(w.things) < population {
		w.spawn()
	}
	if w.IntN(6) != 0 { // in some ticks nothing moves, so that each other change must count by itself
		for _, t := range w.things {
			if t.id%3 != 0 {
				t.at.X, t.at.Y = t.at.X+2*w.Float64()-1, t.at.Y+2*w.Float64()-1
			}
		}
	}
	for range w.IntN(population / 8) {
		w.alter(w.pick())
	}
	w.changeWalls()
	w.changeMember()
	w.bury()
	w.pick().doomed = w.IntN(2) == 0
}

// stir is change for a calm world. Most rests outlast all lingering.
func (w *world) stir() {
	if w.tick >= w.wakesAt {
		w.wakesAt = w.tick + 2 + w.options.LingerTicks + w.IntN(3)
		switch t := w.pick(); w.IntN(12) {
		case 0:
			w.spawn()
		case 1:
			t.doomed = len(w.things) > 20
		case 2:
			w.changeWalls()
		case 3, 4:
			w.changeMember()
		case 5, 6:
			t.at = w.point()
		case 7:
			w.hide(t)
		default:
			w.alter(t)
		}
	}
	w.bury()
}

func (w *world) changeMember() {
	if m := w.members[w.IntN(len(w.members))]; w.may(teams, 8) {
		m.team = w.team()
	} else if w.may(spectators, 4) {
		m.watch = []sightline.Watch{{}, {}, {}, {Player: w.player()}, {Team: w.team()}, {All: true}}[w.IntN(6)]
	}
}

func (w *world) bury() {
	for _, t := range w.things {
		for above := t; above != nil; above = above.above {
			t.alive = t.alive && !above.doomed
		}
	}
}

func (w *world) hide(t *thing) {
	if t.hiddenFrom = 0; w.has(scopes) && !t.piece {
		t.hiddenFrom = w.player()
	}
}

func (w *world) spawn() {
	w.born++
	t := &thing{id: w.born, alive: true, placed: true, at: w.point(), layer: w.layer(), scope: sightline.ScopeSight}
	if len(w.things) > 0 && w.may(attachments, 6) {
		t.piece, t.above = true, w.pick().root()
	}
	if w.IntN(4) == 0 || w.has(armies) && w.IntN(4) != 0 {
		t.owner = w.player()
	}
	if t.owner != 0 || w.may(towers, 6) {
		w.giveSight(t)
	}
	t.remember = w.may(memories, 2)
	w.things = append(w.things, t)
	w.alter(t)
}

func (w *world) giveSight(t *thing) {
	t.sight = &sightline.Sight{Radius: 3 + 12*w.Float64(), Sphere: w.may(spheres, 2)}
	if w.has(armies) {
		t.sight.Radius = []float64{0, 3, 3, 3, 3, 3, 3, 6 * w.Float64(), 6 * w.Float64(), 25 * w.Float64() * w.Float64()}[w.IntN(10)]
	}
	if w.has(towers) {
		t.sight.Team = w.team()
	}
	if w.has(spheres | wallHeights) {
		t.sight.EyeHeight = 2 * w.Float64()
	}
	if w.may(cones, 2) {
		t.sight.Facing, t.sight.Angle = 20*w.Float64()-10, 7*w.Float64()
	}
}

func (w *world) alter(t *thing) {
	switch other := w.pick(); w.IntN(12) {
	case 0:
		t.at = w.point()
	case 1:
		t.layer = w.layer()
	case 2:
		if t.sight != nil {
			w.giveSight(t)
		}
	case 3:
		t.owner = sightline.PlayerID(w.IntN(2)) * w.player()
	case 4:
		t.placed = w.IntN(3) != 0
	case 5:
		t.remember = w.may(memories, 2)
	case 6:
		w.hide(t)
	case 7:
		if w.has(scopes) {
			t.scope = []sightline.Scope{sightline.ScopeSight, sightline.ScopeTeam, sightline.ScopeEveryone}[w.IntN(3)]
		}
	case 8, 9:
		if t.size = 0; w.has(sizes) {
			t.size = 3 * w.Float64()
		}
	default:
		if w.has(attachments) && !t.piece {
			if t.above = nil; !other.isUnder(t) && w.IntN(3) != 0 {
				t.above = other
			}
		}
	}
}

// changeWalls opens and shuts doors.
func (w *world) changeWalls() {
	if !w.has(walls | wallHeights | lookAhead) {
		return
	}
	delete(w.walls, spatial.WallID(w.IntN(int(w.lastWall)+1)))
	for len(w.walls) < int(w.side) && (w.tick == 1 || w.IntN(2) == 0) {
		wall := spatial.Wall{From: w.point(), Layer: w.layer()}
		sin, cos := math.Sincos(7 * w.Float64())
		length := 1 + 7*w.Float64()
		wall.To = spatial.Point{X: wall.From.X + length*cos, Y: wall.From.Y + length*sin}
		if w.may(wallHeights, 2) {
			wall.Bottom = 4 * w.Float64()
			wall.Top = wall.Bottom + 6*w.Float64()
		}
		w.lastWall++
		w.walls[w.lastWall] = wall
	}
}

// allows is the game's own test. Its answer for a pair changes now and then. The id of a remembered place is 0.
func (w *world) allows(source, target int) bool {
	return !w.has(ownTest) || (7*source+3*target+w.tick/4)%4 != 0
}
