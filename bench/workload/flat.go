package workload

import "github.com/sightline/sightline"

// NewSchema registers the components of the flat form. A caller may register more.
func NewSchema() *sightline.Schema { return newSchema(sightline.Precision(Unit)) }

// course is a flat mover's velocity, in metres per tick. It stays on the server.
type course struct {
	number int32
	x, y   float32
}

// flatForm is a 2D game with bare positions.
type flatForm struct {
	*Game
	position, course sightline.ID
}

func newFlatForm(g *Game) *flatForm {
	return &flatForm{g, sightline.ComponentID[sightline.Position](g.Server), sightline.ComponentID[course](g.Server)}
}

func (f *flatForm) components() (all, movers []sightline.ID) {
	return []sightline.ID{f.position}, []sightline.ID{f.course}
}

func (f *flatForm) place(e sightline.Entity, i, t int, mover bool) {
	world, side := f.Server.World, f.Side*int(1/Unit)
	*(*sightline.Position)(world.GetUnchecked(e, f.position)) = sightline.Position{
		X: float64(f.seed.Below(side, i, t, 0)) * Unit, Y: float64(f.seed.Below(side, i, t, 1)) * Unit,
	}
	if mover {
		*(*course)(world.GetUnchecked(e, f.course)) = f.steer(i, t)
	}
}

func (f *flatForm) steer(i, t int) course {
	return course{int32(i), float32(f.seed.Below(13, i, t, 3)-6) * Unit, float32(f.seed.Below(13, i, t, 4)-6) * Unit}
}

func (f *flatForm) move(sim *sightline.Sim, t int) {
	side := float64(f.Side)
	movers := sim.Query(f.position, f.course) // declared in the for statement, it would be copied for each entity
	for movers.Next() {
		at, c := (*sightline.Position)(movers.Get(f.position)), (*course)(movers.Get(f.course))
		if steers(c.number, t) {
			*c = f.steer(int(c.number), t)
		}
		bounce(&at.X, &c.x, side)
		bounce(&at.Y, &c.y, side)
	}
}

func bounce(at *float64, speed *float32, side float64) {
	next := *at + float64(*speed)
	if next < 0 || next >= side {
		*speed = -*speed
		next = *at + float64(*speed)
	}
	*at = next
}
