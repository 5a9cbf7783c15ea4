package main

import "math"

type entity struct {
	id                 uint32
	x, y, z            int32 // y is the height, which only 3d has
	vx, vy, vz         int32
	heading, pitch     int32
	turn               int32
	rotation           [4]float32
	gait, health, kind uint8
	marked             bool
	ammo               uint16
	cell, place        int32
}

var cosines = func() (table [2048]int32) {
	for i := range table {
		table[i] = int32(math.Round(16384 * math.Cos(2*math.Pi*float64(i)/2048)))
	}
	return table
}()

func cos(a int32) int32 { return cosines[a&2047] }
func sin(a int32) int32 { return cos(a - 512) }

func mix(x uint32) uint32 {
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

func (g *game) rnd(i, t, k, limit int) int32 {
	return int32(mix(mix(g.seed*0x9e3779b1+uint32(i*8+k))+uint32(t)) % uint32(limit))
}

func (g *game) steer(i, t int) {
	e := &g.world[i]
	if !g.solid {
		e.vx, e.vz = g.rnd(i, t, 3, 13)-6, g.rnd(i, t, 4, 13)-6
		return
	}
	e.gait, e.turn = uint8(g.rnd(i, t, 3, 4)), 0
	if turn := g.rnd(i, t, 4, 34); turn < 17 {
		e.turn = turn - 8
	}
}

func ground(x, z int32) int32 {
	ridge := func(v int32) int32 { return max(v&65535-32768, 32768-v&65535) }
	return (ridge(x) + ridge(z)) / 8
}

func (e *entity) face() {
	const scale = 1.0 / (16384 * 16384)
	cy, sy, cp, sp := float32(cos(e.heading)), float32(sin(e.heading)), float32(cos(e.pitch)), float32(sin(e.pitch))
	e.rotation = [4]float32{cy * sp * scale, sy * cp * scale, -sy * sp * scale, cy * cp * scale}
}

func (g *game) place(i, t int) {
	g.lastID++
	e := &g.world[i]
	*e = entity{id: g.lastID, x: g.rnd(i, t, 0, int(g.size)), z: g.rnd(i, t, 1, int(g.size)), kind: uint8(g.rnd(i, t, 2, 8)),
		health: 100, ammo: 1000, marked: e.marked, cell: e.cell, place: e.place}
	if g.solid {
		e.y, e.heading = ground(e.x, e.z), g.rnd(i, t, 7, 1024)
		e.face()
	}
	if g.moves(i) {
		g.steer(i, t)
	}
	g.mark(i)
}

func (g *game) moves(i int) bool { return i < g.players || i%g.moverEvery == 0 }

func (g *game) mark(i int) {
	if e := &g.world[i]; !e.marked {
		e.marked, g.marked = true, append(g.marked, int32(i))
	}
}

func (g *game) bounce(at, speed *int32) {
	if next := *at + *speed; next < 0 || next >= g.size {
		*speed = -*speed
	}
	*at += *speed
}

func (g *game) walk(i, t int) {
	e := &g.world[i]
	e.heading += e.turn
	if i < g.players {
		e.heading += g.rnd(i, t, 2, 7) - 3
	} else if i/g.moverEvery%8 == 0 {
		e.pitch = (e.pitch + 16) & 1023
	}
	speed := [4]int32{0, 51, 102, 205}[e.gait]
	e.vx, e.vz = speed*sin(2*e.heading)>>14, speed*cos(2*e.heading)>>14
	if x, z := e.x+e.vx, e.z+e.vz; x < 0 || x >= g.size || z < 0 || z >= g.size {
		e.heading, e.vx, e.vz = e.heading+512, 0, 0
	}
	e.heading, e.x, e.z = e.heading&1023, e.x+e.vx, e.z+e.vz
	y := ground(e.x, e.z)
	e.y, e.vy = y, y-e.y
	e.face()
}

func (g *game) simulate(t int) {
	for _, number := range g.movers {
		i := int(number)
		if (t+i)%64 == 0 {
			g.steer(i, t)
		}
		if e := &g.world[i]; g.solid {
			g.walk(i, t)
		} else {
			g.bounce(&e.x, &e.vx)
			g.bounce(&e.z, &e.vz)
		}
		g.mark(i)
	}
	for j := range g.entities / 100 {
		i := int(g.rnd(j, t, 5, g.entities))
		g.world[i].health = uint8((int(g.world[i].health) + 99) % 100)
		g.mark(i)
	}
	for j := range max(1, g.entities/1000) {
		g.place(g.players+int(g.rnd(j, t, 6, g.entities-g.players)), t)
	}
	for i := (30 - t%30) % 30; i < g.players; i += 30 {
		g.world[i].ammo = (g.world[i].ammo + 999) % 1000
	}
}
