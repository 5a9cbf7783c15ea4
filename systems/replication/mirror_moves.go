package replication

import (
	"math/bits"

	"github.com/sightline/sightline/internal/wire"
)

// Most of a frame is entities that only moved. This file is the client's short way for them, from bits to the world.

// parseUpdates reads what Receiver.writeUpdates wrote.
func (m *Mirror) parseUpdates(r *wire.Reader) {
	if !r.Flag() {
		return
	}
	count, shift, net := r.Bits(m.idWidth), uint(r.Bits(riceShiftBits)), uint64(0)
	for ; count > 0 && r.OK(); count-- {
		if m.schema.PlainAxes != nil {
			if net, count = m.parseShortMoves(r, net, count, shift); count == 0 {
				return
			}
		}
		net += r.Rice(shift) + 1
		if id := m.mustKnow(r, net); id != 0 {
			m.parseUpdate(r, id)
		}
	}
}

// parseShortMoves undoes shortMove, with the gap before it, for as long as one load holds both. It stops at anything
// else, and returns the last id and how many updates are left.
func (m *Mirror) parseShortMoves(r *wire.Reader, net, count uint64, shift uint) (last, left uint64) {
	rows, hasHeight := &m.columns[0].rows, m.schema.Axes > 2
	for shift &= 1<<riceShiftBits - 1; count > 0; count-- {
		word := r.Peek()
		zeros := uint(bits.TrailingZeros64(word | 1<<wire.MaxPut))
		word >>= (zeros + 1) & 63
		next := net + 1 + (uint64(zeros)<<shift | word&(1<<shift-1))
		word >>= shift
		ones := uint(bits.TrailingZeros64(^word)) // one for a move alone, and then its class
		id := m.locals.Get(NetID(next))
		if ones-1 >= uint(len(lowWidths))-1 || !rows.Has(id) {
			break
		}
		width := lowWidths[ones-1] & 15
		word >>= ones + 1
		length, rest := zeros+shift+ones+2+2*width, word>>(2*width)
		if length+1+width > wire.MaxPut {
			break
		}
		row := rows.Row(id)
		x, y := wire.Nearest(row[0], word, width), wire.Nearest(row[1], word>>width, width)
		changed := (x ^ row[0]) | (y ^ row[1])
		if row[0], row[1] = x, y; hasHeight {
			if length++; rest&1 != 0 {
				height := wire.Nearest(row[2], rest>>1, width)
				changed, length = changed|(height^row[2]), length+width
				row[2] = height
			}
		}
		if net = next; changed != 0 {
			m.moved = append(m.moved, id)
		}
		r.Skip(length)
	}
	return net, count
}

// writeMoves leaves whatever is not simply a move of an entity in the world to the general way.
func (m *Mirror) writeMoves() {
	world, position, axes, kept := m.scene.World, &m.columns[0], m.schema.PlainAxes, m.moved[:0]
	for _, id := range m.moved {
		e := m.remotes[id].entity
		if !m.scene.Alive(e) || !position.rows.Has(id) || world.HasUnchecked(e, m.scene.IDs.Predicted) {
			m.note(id, position, false)
		} else if value := world.GetUnchecked(e, position.component); value == nil {
			m.note(id, position, false)
		} else {
			axes.Write(value, position.rows.Row(id))
			kept = append(kept, id)
		}
	}
	m.moved = kept
}
