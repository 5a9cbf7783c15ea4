package main

import (
	"encoding/binary"
	"math"
)

// The fields that a record carries.
const (
	position = 1 << iota
	rotation
	velocity
	gait
	health
	kind
)

// sent is an entity's public state, in the steps of the wire.
type sent struct {
	at, speed          [3]int32
	rotation           uint32
	gait, health, kind uint8
}

// smallestThree packs a unit quaternion in 32 bits.
func smallestThree(q [4]float32) uint32 {
	largest := 0
	for i := range q {
		if q[i]*q[i] > q[largest]*q[largest] {
			largest = i
		}
	}
	bits, scale := uint32(largest), float32(math.Copysign(511*math.Sqrt2, float64(q[largest])))
	for i := range q {
		if i != largest {
			bits = bits<<10 | uint32(q[i]*scale+511.5)
		}
	}
	return bits
}

func (g *game) quantize(e *entity) sent {
	if !g.solid {
		return sent{at: [3]int32{e.x, e.z}, health: e.health, kind: e.kind}
	}
	steps := func(units, per int32) int32 { return (units*per + 512) >> 10 }
	return sent{
		[3]int32{steps(e.x, 100), steps(e.z, 100), steps(e.y, 100)}, [3]int32{steps(e.vx, 600), steps(e.vz, 600), steps(e.vy, 600)},
		smallestThree(e.rotation), e.gait, e.health, e.kind,
	}
}

// appendRecord writes the fields that differ, and nothing if none does.
func (g *game) appendRecord(b []byte, id uint32, now, was *sent) []byte {
	if *now == *was {
		return b
	}
	b = append(binary.AppendUvarint(b, uint64(id)), 0)
	fields, axes := len(b)-1, 2
	if g.solid {
		axes = 3
	}
	if now.at != was.at {
		b[fields] |= position
		for axis := range axes {
			b = binary.AppendVarint(b, int64(now.at[axis]-was.at[axis]))
		}
	}
	if now.rotation != was.rotation {
		b[fields] |= rotation
		b = binary.LittleEndian.AppendUint32(b, now.rotation)
	}
	if now.speed != was.speed {
		b[fields] |= velocity
		for axis := range axes {
			b = binary.AppendVarint(b, int64(now.speed[axis]-was.speed[axis]))
		}
	}
	for bit, pair := range [...][2]uint8{{now.gait, was.gait}, {now.health, was.health}, {now.kind, was.kind}} {
		if pair[0] != pair[1] {
			b[fields] |= gait << bit
			b = append(b, pair[0])
		}
	}
	return b
}
