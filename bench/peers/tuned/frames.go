package main

import "encoding/binary"

type spot struct{ x, z, number int32 }

// note is all that a viewer reads of an entity in sight.
type note struct {
	stamp, id uint32
	record    uint32 // offset<<8 | length, or 0
}

type viewed struct {
	number int32
	id     uint32
}

func (g *game) index(i int32) {
	e := &g.world[i]
	if cell := e.z/g.cellSize*g.columns + e.x/g.cellSize; cell != e.cell {
		if e.cell >= 0 {
			old := g.cells[e.cell]
			last := old[len(old)-1]
			old[e.place], g.world[last.number].place, g.cells[e.cell] = last, e.place, old[:len(old)-1]
		}
		e.cell, e.place, g.cells[cell] = cell, int32(len(g.cells[cell])), append(g.cells[cell], spot{})
	}
	g.cells[e.cell][e.place] = spot{e.x, e.z, i}
}

func (g *game) commit() {
	for _, i := range g.encoded {
		g.notes[i].record = 0
	}
	g.records = g.records[:0]
	for _, i := range g.marked {
		e, n, start := &g.world[i], &g.notes[i], len(g.records)
		now := g.quantize(e)
		if n.id == e.id {
			g.records = g.appendRecord(g.records, e.id, &now, &g.sent[i])
			if len(g.records) > start {
				n.record = uint32(start<<8 | (len(g.records) - start))
			}
		} else {
			n.id = e.id
		}
		g.sent[i], e.marked = now, false
		g.index(i)
	}
	g.encoded, g.marked = g.marked, g.encoded[:0]
}

func (g *game) writeFrame(player, t int) {
	eye, r := &g.world[player], int32(g.sight)*g.unit
	b, was, now := binary.AppendUvarint(g.frame[:0], uint64(t)), g.views[player], g.spare[:0]
	g.stamp += 2
	held, kept, notes, x, z, reach := g.stamp, g.stamp+1, g.notes, eye.x, eye.z, int64(r)*int64(r)
	for _, v := range was {
		if n := &notes[v.number]; n.id == v.id {
			n.stamp = held
		}
	}
	for row := max(0, z-r) / g.cellSize; row <= min(g.size-1, z+r)/g.cellSize; row++ {
		for column := max(0, x-r) / g.cellSize; column <= min(g.size-1, x+r)/g.cellSize; column++ {
			for _, s := range g.cells[row*g.columns+column] {
				if dx, dz := int64(s.x-x), int64(s.z-z); dx*dx+dz*dz > reach {
					continue
				}
				n := &notes[s.number]
				now = append(now, viewed{s.number, n.id})
				if n.stamp != held {
					b = g.appendRecord(b, n.id, &g.sent[s.number], &sent{kind: 255})
					continue
				}
				n.stamp = kept
				if n.record != 0 {
					b = append(b, g.records[n.record>>8:][:n.record&255]...)
				}
			}
		}
	}
	for _, v := range was {
		if n := &notes[v.number]; n.id != v.id || n.stamp != kept {
			b = append(binary.AppendUvarint(b, uint64(v.id)), 0)
		}
	}
	if (t+player)%30 == 0 {
		b = binary.AppendUvarint(append(b, 0), uint64(eye.ammo))
	}
	g.frame, g.views[player], g.spare = b, append(was[:0], now...), now
}
