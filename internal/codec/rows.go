package codec

import (
	"encoding/binary"
	"unsafe"

	"github.com/sightline/sightline/internal/wire"
)

// rows is a place among values of one node that lie one after another. Its two loops do as many steps as they can, and
// stop at one that they cannot, which the encoder or decoder then does the plain way. They call nothing on the way, so
// that their state stays in registers.
type rows struct {
	*node
	row  unsafe.Pointer
	left int // counts row too
	step int
}

// field returns the step that the rows have stopped at, and moves past it.
func (r *rows) field() (*step, unsafe.Pointer) {
	r.step++
	return &r.steps[r.step-1], unsafe.Add(r.row, r.steps[r.step-1].offset)
}

// put writes from out[n] on, for as long as there is surely room.
func (r *rows) put(out []byte, n int, plainFrom op) int {
	steps, row, j := r.steps, r.row, r.step
	for {
		for ; j < len(steps); j++ {
			op, at := steps[j].op, unsafe.Add(row, steps[j].offset)
			if op >= plainFrom || len(out)-n < varintMax {
				r.row, r.step = row, j
				return n
			}
			var word uint64
			switch op {
			case boolOp, byteOp:
				out[n], n = *(*byte)(at), n+1
				continue
			case uint16Op:
				word = uint64(*(*uint16)(at))
			case uint32Op:
				word = uint64(*(*uint32)(at))
			case uint64Op:
				word = *(*uint64)(at)
			case int32Op:
				word = wire.Zigzag(int64(*(*int32)(at)))
			case int64Op:
				word = wire.Zigzag(*(*int64)(at))
			case float32Op:
				binary.LittleEndian.PutUint32(out[n:], *(*uint32)(at))
				n += 4
				continue
			case float64Op:
				binary.LittleEndian.PutUint64(out[n:], *(*uint64)(at))
				n += 8
				continue
			default:
				text := *(*string)(at)
				if len(text) >= min(0x80, len(out)-n) {
					r.row, r.step = row, j
					return n
				}
				out[n] = byte(len(text))
				for i := range len(text) {
					out[n+1+i] = text[i]
				}
				n += 1 + len(text)
				continue
			}
			for ; word >= 0x80; word >>= 7 {
				out[n], n = byte(word)|0x80, n+1
			}
			out[n], n = byte(word), n+1
		}
		r.left--
		if r.left == 0 {
			return n
		}
		row, j = unsafe.Add(row, r.size), 0
	}
}

// take reads while 8 bytes are left, and counts those it used. Strings are cut from text, which is empty or a copy of data.
func (r *rows) take(data []byte, text string, plainFrom op) (n int) {
	steps, row, j := r.steps, r.row, r.step
	for {
		for ; j < len(steps); j++ {
			op, at := steps[j].op, unsafe.Add(row, steps[j].offset)
			if op >= plainFrom || len(data)-n < 8 {
				r.row, r.step = row, j
				return n
			}
			next := binary.LittleEndian.Uint64(data[n:])
			switch op {
			case boolOp:
				*(*bool)(at), n = byte(next) != 0, n+1
				continue
			case byteOp:
				*(*byte)(at), n = byte(next), n+1
				continue
			case float32Op:
				*(*uint32)(at), n = uint32(next), n+4
				continue
			case float64Op:
				*(*uint64)(at), n = next, n+8
				continue
			case stringOp:
				end := n + 1 + int(byte(next))
				if next&0x80 != 0 || end > len(text) {
					r.row, r.step = row, j
					return n
				}
				*(*string)(at), n = text[n+1:end], end
				continue
			}
			if ^next&0x8080808080808080 == 0 { // a varint of more than 8 bytes
				r.row, r.step = row, j
				return n
			}
			word := next & 0x7f
			for shift := uint(7); next&0x80 != 0; shift += 7 {
				next, n = next>>8, n+1
				word |= next & 0x7f << (shift & 63)
			}
			n++
			switch op {
			case uint16Op:
				*(*uint16)(at) = uint16(word)
			case uint32Op:
				*(*uint32)(at) = uint32(word)
			case int32Op:
				*(*int32)(at) = int32(wire.Unzigzag(word))
			case int64Op:
				*(*int64)(at) = wire.Unzigzag(word)
			default:
				*(*uint64)(at) = word
			}
		}
		r.left--
		if r.left == 0 {
			return n
		}
		row, j = unsafe.Add(row, r.size), 0
	}
}
