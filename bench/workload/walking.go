package workload

import "github.com/sightline/sightline"

// walkingForm is the 3d form, in any layout.
type walkingForm[Place, Facing, Moving any] struct {
	*Game
	write                                         func(*Walker, *Place, *Facing, *Moving)
	placeID, facingID, movingID, gaitID, walkerID sightline.ID
	// These stand in for the components that an entity which never moves is without.
	spareWalker Walker
	spareMoving Moving
}

func (f *walkingForm[Place, Facing, Moving]) components() (all, movers []sightline.ID) {
	all, movers = []sightline.ID{f.placeID}, []sightline.ID{f.walkerID, f.gaitID}
	if isUsed[Facing]() {
		all = append(all, f.facingID)
	}
	if isUsed[Moving]() {
		movers = append(movers, f.movingID)
	}
	return all, movers
}

func (f *walkingForm[Place, Facing, Moving]) place(e sightline.Entity, i, t int, mover bool) {
	world, w, moving := f.Server.World, &f.spareWalker, &f.spareMoving
	if mover {
		w, moving = (*Walker)(world.GetUnchecked(e, f.walkerID)), (*Moving)(world.GetUnchecked(e, f.movingID))
	}
	side := f.Side * unitsPerMetre
	x, z := int32(f.seed.Below(side, i, t, 0)), int32(f.seed.Below(side, i, t, 1))
	*w = Walker{x: x, y: ground(x, z), z: z, number: int32(i), heading: int16(f.seed.Below(fullTurn, i, t, 7))}
	if mover {
		*(*Gait)(world.GetUnchecked(e, f.gaitID)) = w.steer(f.seed, t)
		if i >= f.Players && i/f.MoverEvery%8 == 0 {
			w.tumble = 16
		}
	}
	f.write(w, (*Place)(world.GetUnchecked(e, f.placeID)), (*Facing)(world.GetUnchecked(e, f.facingID)), moving)
}

func (f *walkingForm[Place, Facing, Moving]) move(sim *sightline.Sim, t int) {
	side, pawns := uint32(f.Side*unitsPerMetre), int32(f.Players)
	movers := sim.Query(f.walkerID) // declared in the for statement, it would be copied for each entity
	for movers.Next() {
		w := (*Walker)(movers.Get(f.walkerID))
		if steers(w.number, t) {
			*(*Gait)(movers.Get(f.gaitID)) = w.steer(f.seed, t)
		}
		if w.number < pawns {
			w.heading += int16(f.seed.Below(7, int(w.number), t, 2) - 3)
		}
		w.walk(side)
		f.write(w, (*Place)(movers.Get(f.placeID)), (*Facing)(movers.Get(f.facingID)), (*Moving)(movers.Get(f.movingID)))
	}
}
