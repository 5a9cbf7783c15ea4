package codec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// encoder writes for a Codec, or for an Exact.
type encoder struct {
	Encoded
	// limit shrinks by the room that each blank may need.
	limit            int
	depth, maxDepth  int
	forServer, exact bool
	refs             Refs // of an Exact
	clamped, err     error
}

func bytesAt(at unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(at), size) }

// element returns one of the values that lie one after another.
func (n *node) element(first unsafe.Pointer, index int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(index)*n.size)
}

// contents treats an array as a slice, and a pointer as a slice of one element or none.
func (n *node) contents(at unsafe.Pointer) (first unsafe.Pointer, count int) {
	switch n.kind {
	case arrayKind:
		return at, n.typ.Len()
	case sliceKind:
		header := *(*[]byte)(at)
		return unsafe.Pointer(unsafe.SliceData(header)), len(header)
	}
	first = *(*unsafe.Pointer)(at)
	if first == nil {
		return nil, 0
	}
	return first, 1
}

// fixedBytes is the size of a field that a varint would not shorten, or 0.
func (f *Field) fixedBytes() int {
	if f.IsFloat() && !f.Quantized() || f.Width > 0 && f.Width <= 8 {
		return int(f.Width+7) / 8
	}
	return 0
}

func (e *encoder) stopped() bool { return e.err != nil || len(e.Bytes) > e.limit }

// write writes so many values that lie one after another.
func (e *encoder) write(n *node, first unsafe.Pointer, count int) {
	switch {
	case n.raw:
		size := min(uintptr(count)*n.size, uintptr(max(e.limit, 0))+1)
		e.Bytes = append(e.Bytes, bytesAt(first, size)...)
	case e.exact:
		for i := range count {
			e.writeExact(n, n.element(first, i))
		}
	default:
		for r := (rows{node: n, row: first, left: count}); r.left > 0 && len(e.Bytes) <= e.limit; {
			room := e.Bytes[:min(cap(e.Bytes), e.limit+varintMax)]
			e.Bytes = e.Bytes[:r.put(room, len(e.Bytes), plainFrom(e.forServer))]
			if r.left > 0 {
				st, at := r.field()
				e.other(st.node, at)
			}
		}
	}
}

func (e *encoder) writeExact(n *node, value unsafe.Pointer) {
	for i := range n.steps {
		st := &n.steps[i]
		if at := unsafe.Add(value, st.offset); st.op == copyOp {
			e.Bytes = append(e.Bytes, bytesAt(at, uintptr(st.length))...)
		} else if st.local {
			e.refs.(Locals).Local(st.typ, at)
			e.Bytes = append(e.Bytes, bytesAt(at, st.size)...)
		} else {
			e.other(st.node, at)
		}
	}
}

func (e *encoder) other(n *node, at unsafe.Pointer) {
	switch n.kind {
	case numberKind:
		e.number(&n.field, at)
	case quaternionKind:
		var words [3]uint64
		e.clamped = cmp.Or(e.clamped, n.field.Quaternion.load(at, words[:]))
		for _, word := range words {
			e.word(&n.field, word)
		}
	case entityKind:
		e.entity(*(*arche.Entity)(at))
	case stringKind:
		e.count(n, len(*(*string)(at)))
		e.Bytes = append(e.Bytes, *(*string)(at)...)
	case arrayKind:
		e.write(n.elem, at, n.typ.Len())
	case binaryKind:
		e.marshaled(n, at)
	case opaqueKind:
		if *(*unsafe.Pointer)(at) != nil {
			e.err = fmt.Errorf("field %s holds a %v, which cannot leave its process", n.path, n.typ)
		}
	default:
		e.nested(n, at)
	}
}

func (e *encoder) entity(target arche.Entity) {
	if e.exact {
		e.Bytes = binary.LittleEndian.AppendUint64(e.Bytes, e.exactID(target))
		return
	}
	if target != (arche.Entity{}) { // a spawn's placeholder counts, though it is zero to arche
		e.Refs = append(e.Refs, Ref{len(e.Bytes), target})
	}
	e.Bytes, e.limit = append(e.Bytes, 0), e.limit-(refMax-1)
}

func (e *encoder) count(n *node, count int) {
	if n.isTooLong(count) && e.err == nil {
		e.err = n.lengthError(count)
	}
	e.Bytes = binary.AppendUvarint(e.Bytes, uint64(count))
}

func (n *node) isTooLong(count int) bool { return n.maxLength > 0 && count > n.maxLength }

func (n *node) lengthError(count int) error {
	return fmt.Errorf("%s has a length of %d, past its maxlen of %d", n.path, count, n.maxLength)
}

func (e *encoder) number(f *Field, at unsafe.Pointer) {
	word, inRange := f.Load(at)
	if !inRange && e.clamped == nil {
		e.clamped = f.RangeError(at)
	} else if e.forServer && e.clamped == nil {
		e.clamped = f.check(word)
	}
	e.word(f, word)
}

func (e *encoder) word(f *Field, word uint64) {
	if size := f.fixedBytes(); size > 0 {
		e.Bytes = binary.LittleEndian.AppendUint64(e.Bytes, f.pack(word))[:len(e.Bytes)+size]
	} else {
		e.Bytes = binary.AppendUvarint(e.Bytes, f.pack(word))
	}
}

// nested writes a slice, a pointer or a map.
func (e *encoder) nested(n *node, at unsafe.Pointer) {
	if e.depth == e.maxDepth && e.err == nil {
		e.err = fmt.Errorf("field %s nests deeper than the limit of %d, or contains itself", n.path, e.maxDepth)
	}
	if e.stopped() {
		return
	}
	e.depth++
	if n.kind == mapKind {
		e.entries(n, reflect.NewAt(n.typ, at).Elem())
	} else {
		first, count := n.contents(at)
		e.count(n, count)
		e.write(n.elem, first, count)
		e.Bytes = append(e.Bytes, make([]byte, count*n.padding())...)
	}
	e.depth--
}

// padding gives an element that holds nothing a byte, so that no count can promise more than the bytes hold.
func (n *node) padding() int {
	if n.kind != pointerKind && n.leastEach() == 0 {
		return 1
	}
	return 0
}

// leastEach is the fewest bytes in an element or an entry.
func (n *node) leastEach() int {
	if n.key != nil {
		return n.key.least + n.elem.least
	}
	return n.elem.least
}

// An entry is where a map's key and value were written, counted from the map's start. With a fifth field it would
// not stay in registers, and sort a third slower.
type entry struct{ from, keyEnd, to, firstRef uint32 }

func (e *encoder) entries(n *node, table reflect.Value) {
	e.count(n, table.Len())
	if table.Len() == 0 {
		return
	}
	list, start, firstRef := make([]entry, 0, table.Len()), len(e.Bytes), len(e.Refs)
	key, value, padded := reflect.New(n.key.typ).Elem(), reflect.New(n.elem.typ).Elem(), n.padding() > 0
	keyAt, valueAt := key.Addr().UnsafePointer(), value.Addr().UnsafePointer()
	for each := table.MapRange(); each.Next() && !e.stopped(); {
		key.SetIterKey(each)
		value.SetIterValue(each)
		item := entry{from: uint32(len(e.Bytes) - start), firstRef: uint32(len(e.Refs) - firstRef)}
		e.write(n.key, keyAt, 1)
		item.keyEnd = uint32(len(e.Bytes) - start)
		e.write(n.elem, valueAt, 1)
		if padded {
			e.Bytes = append(e.Bytes, 0)
		}
		item.to = uint32(len(e.Bytes) - start)
		list = append(list, item)
	}
	e.sortEntries(n, list, start, firstRef)
}

// sortEntries puts a map's entries in the order of their bytes, since Go's own order is random.
func (e *encoder) sortEntries(n *node, list []entry, start, firstRef int) {
	data, refs := bytes.Clone(e.Bytes[start:]), slices.Clone(e.Refs[firstRef:])
	slices.SortFunc(list, func(a, b entry) int { return bytes.Compare(data[a.from:a.to], data[b.from:b.to]) })
	e.Bytes, e.Refs = e.Bytes[:start], e.Refs[:firstRef]
	var lastKey []byte
	for _, item := range list {
		key := data[item.from:item.keyEnd]
		if bytes.Equal(key, lastKey) && e.err == nil {
			e.err = e.checkTwins(n)
		}
		for _, ref := range refs[item.firstRef:] {
			if ref.At-start >= int(item.to) {
				break
			}
			e.Refs = append(e.Refs, Ref{len(e.Bytes) + ref.At - start - int(item.from), ref.Entity})
		}
		e.Bytes, lastKey = append(e.Bytes, data[item.from:item.to]...), key
	}
}
