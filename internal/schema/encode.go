package schema

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

type encoder struct {
	Encoded
	// limit shrinks by the room that each blank may need.
	limit, depth int
	forServer    bool
	tooDeep      bool
	clamped      error
}

// sliceAt views any slice as bytes, for its pointer and its count of elements.
func sliceAt(at unsafe.Pointer) (first unsafe.Pointer, count int) {
	header := *(*[]byte)(at)
	return unsafe.Pointer(unsafe.SliceData(header)), len(header)
}

func (s *shape) element(first unsafe.Pointer, index int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(index)*s.elem.size)
}

// fixedBytes is the size of a field that a varint would not shorten, or 0.
func (f *Field) fixedBytes() int {
	if f.IsFloat() && !f.Quantized() || f.Width > 0 && f.Width <= 8 {
		return int(f.Width+7) / 8
	}
	return 0
}

func (e *encoder) write(s *shape, at unsafe.Pointer) { e.run(s, at, 1) }

// run writes so many values that lie one after another.
func (e *encoder) run(s *shape, first unsafe.Pointer, count int) {
	for r := (rows{shape: s, row: first, left: count}); r.left > 0 && len(e.Bytes) <= e.limit; {
		room := e.Bytes[:min(cap(e.Bytes), e.limit+varintMax)]
		if e.Bytes = e.Bytes[:r.put(room, len(e.Bytes), plainFrom(e.forServer))]; r.left > 0 {
			st, at := r.field()
			e.other(st.shape, at)
		}
	}
}

func (e *encoder) other(s *shape, at unsafe.Pointer) {
	switch s.kind {
	case reflect.Invalid:
		if target := *(*arche.Entity)(at); !target.IsZero() {
			e.Refs = append(e.Refs, Ref{len(e.Bytes), target})
		}
		e.Bytes, e.limit = append(e.Bytes, 0), e.limit-(refMax-1)
	case reflect.String:
		e.count(len(*(*string)(at)))
		e.Bytes = append(e.Bytes, *(*string)(at)...)
	case reflect.Struct: // one that contains itself
		e.write(s, at)
	case reflect.Array:
		e.elements(s, at, s.typ.Len())
	case reflect.Slice, reflect.Pointer, reflect.Map:
		e.nested(s, at)
	case quaternionKind:
		var words [3]uint64
		e.clamped = cmp.Or(e.clamped, s.field.Quaternion.load(at, words[:]))
		for _, word := range words {
			e.word(&s.field, word)
		}
	default:
		e.scalar(&s.field, at)
	}
}

func (e *encoder) count(count int) { e.Bytes = binary.AppendUvarint(e.Bytes, uint64(count)) }

func (e *encoder) scalar(f *Field, at unsafe.Pointer) {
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

func (e *encoder) elements(s *shape, first unsafe.Pointer, count int) {
	if s.raw {
		e.Bytes = append(e.Bytes, unsafe.Slice((*byte)(first), min(count, max(e.limit, 0)+1))...)
	} else {
		e.run(s.elem, first, count)
	}
}

func (e *encoder) nested(s *shape, at unsafe.Pointer) {
	if e.tooDeep = e.tooDeep || e.depth == MaxDepth; e.tooDeep || len(e.Bytes) > e.limit {
		return
	}
	e.depth++
	if s.kind == reflect.Map {
		e.entries(s, reflect.NewAt(s.typ, at).Elem())
	} else {
		first, count := s.contents(at)
		e.count(count)
		e.elements(s, first, count)
	}
	e.depth--
}

// contents treats a pointer as a slice of one element or none.
func (s *shape) contents(at unsafe.Pointer) (first unsafe.Pointer, count int) {
	if s.kind == reflect.Slice {
		return sliceAt(at)
	}
	if first = *(*unsafe.Pointer)(at); first != nil {
		count = 1
	}
	return first, count
}

// entries sorts by encoded key, since Go's own order is random.
func (e *encoder) entries(s *shape, table reflect.Value) {
	type entry struct{ from, to, index int }
	if e.count(table.Len()); table.Len() == 0 {
		return
	}
	list, key, start := make([]entry, 0, table.Len()), reflect.New(s.key.typ), len(e.Bytes)
	values := reflect.MakeSlice(reflect.SliceOf(s.elem.typ), table.Len(), table.Len())
	for each := table.MapRange(); each.Next(); {
		key.Elem().SetIterKey(each)
		values.Index(len(list)).SetIterValue(each)
		from := len(e.Bytes) - start
		e.write(s.key, key.UnsafePointer())
		list = append(list, entry{from, len(e.Bytes) - start, len(list)})
	}
	keys := bytes.Clone(e.Bytes[start:])
	slices.SortFunc(list, func(a, b entry) int { return bytes.Compare(keys[a.from:a.to], keys[b.from:b.to]) })
	e.Bytes = e.Bytes[:start]
	for _, item := range list {
		e.Bytes = append(e.Bytes, keys[item.from:item.to]...)
		e.write(s.elem, s.element(values.UnsafePointer(), item.index))
	}
}
