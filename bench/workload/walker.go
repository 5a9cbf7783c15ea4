package workload

import "math"

const (
	unitsPerMetre = 1024
	tickRate3D    = 30
	// A whole turn of a heading or a pitch has so many steps.
	fullTurn = 1024
)

// direction is a cosine and a sine, scaled by 1<<14.
type direction struct{ cos, sin int16 }

// directions is by half steps, which a quaternion needs.
var directions = func() (table [2 * fullTurn]direction) {
	for i := range table {
		sin, cos := math.Sincos(math.Pi * float64(i) / fullTurn)
		table[i] = direction{int16(math.Round(cos * (1 << 14))), int16(math.Round(sin * (1 << 14)))}
	}
	return table
}()

func ground(x, z int32) int32 { return (ridge(x) + ridge(z)) >> 3 }

func ridge(v int32) int32 {
	v = v&65535 - 32768
	return max(v, -v)
}

// Walker is an entity of the 3d form, in the integers of the rules. It stays on the server, where a [Layout] turns it
// into the components that are sent.
type Walker struct {
	x, y, z, number       int32
	vx, vy, vz            int16
	heading, pitch, speed int16
	turn, tumble          int8
}

// Position is in metres, with Y up.
func (w *Walker) Position() (x, y, z float32) {
	const scale = 1.0 / unitsPerMetre
	return float32(w.x) * scale, float32(w.y) * scale, float32(w.z) * scale
}

// Velocity is in metres per second.
func (w *Walker) Velocity() (x, y, z float32) {
	const scale = float32(tickRate3D) / unitsPerMetre
	return float32(w.vx) * scale, float32(w.vy) * scale, float32(w.vz) * scale
}

// Rotation is a unit quaternion.
func (w *Walker) Rotation() (x, y, z, scalar float32) {
	const scale = 1.0 / (1 << 28)
	h, p := directions[w.heading&(fullTurn-1)], directions[w.pitch&(fullTurn-1)]
	cosH, sinH, cosP, sinP := float32(h.cos), float32(h.sin), float32(p.cos)*scale, float32(p.sin)*scale
	return cosH * sinP, sinH * cosP, -sinH * sinP, cosH * cosP
}

// Angles is the same rotation in degrees, from 0 up to 360.
func (w *Walker) Angles() (yaw, pitch float32) {
	const scale = 360.0 / fullTurn
	return float32(w.heading) * scale, float32(w.pitch) * scale
}

func (w *Walker) steer(seed Seed, t int) Gait {
	gait := seed.Below(4, int(w.number), t, 3)
	w.speed, w.turn = [...]int16{0, 51, 102, 205}[gait], 0
	if n := seed.Below(34, int(w.number), t, 4); n < 17 {
		w.turn = int8(n - 8)
	}
	return Gait{uint8(gait)}
}

// walk takes one step on a map whose side is so many units.
func (w *Walker) walk(side uint32) {
	heading := w.heading + int16(w.turn)
	ahead := directions[2*(heading&(fullTurn-1))]
	vx, vz := int32(w.speed)*int32(ahead.sin)>>14, int32(w.speed)*int32(ahead.cos)>>14
	if uint32(w.x+vx) >= side || uint32(w.z+vz) >= side {
		heading, vx, vz = heading+fullTurn/2, 0, 0
	}
	x, z := w.x+vx, w.z+vz
	y := ground(x, z)
	w.vx, w.vy, w.vz = int16(vx), int16(y-w.y), int16(vz)
	w.x, w.y, w.z = x, y, z
	w.heading, w.pitch = heading&(fullTurn-1), (w.pitch+int16(w.tumble))&(fullTurn-1)
}
