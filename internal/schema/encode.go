package schema

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/wire"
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
	return unsafe.Add(first, uintptr(index)*s.elem.typ.Size())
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
	out, size := e.Bytes, s.typ.Size()
	for i := 0; i < count && len(out) <= e.limit; i++ {
		for j := range s.steps {
			st := &s.steps[j]
			switch at := unsafe.Add(first, uintptr(i)*size+st.offset); st.op {
			case byteOp:
				out = append(out, *(*byte)(at))
			case uint16Op:
				out = binary.AppendUvarint(out, uint64(*(*uint16)(at)))
			case uint32Op:
				out = binary.AppendUvarint(out, uint64(*(*uint32)(at)))
			case uint64Op:
				out = binary.AppendUvarint(out, *(*uint64)(at))
			case int32Op:
				out = binary.AppendUvarint(out, wire.Zigzag(int64(*(*int32)(at))))
			case int64Op:
				out = binary.AppendUvarint(out, wire.Zigzag(*(*int64)(at)))
			default:
				e.Bytes = out
				e.other(st.shape, at)
				out = e.Bytes
			}
		}
	}
	e.Bytes = out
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

// sizeBound is at least the encoded size, and is past MaxValueSize where only encoding can tell.
func (s *shape) sizeBound(at unsafe.Pointer, depth int) (size int) {
	switch {
	case s.most != unbounded:
		return s.most
	case s.kind == reflect.String:
		return varintMax + len(*(*string)(at))
	case depth >= MaxDepth:
		return MaxValueSize + 1
	case s.kind == reflect.Map:
		return s.mapSizeBound(reflect.NewAt(s.typ, at).Elem(), depth)
	case s.kind == reflect.Struct:
		for i := 0; i < len(s.steps) && size <= MaxValueSize; i++ {
			size += s.steps[i].sizeBound(unsafe.Add(at, s.steps[i].offset), depth)
		}
		return size
	}
	first, count := at, 0
	if s.kind == reflect.Array {
		count = s.typ.Len()
	} else {
		first, count = s.contents(at)
	}
	if s.elem.most != unbounded {
		return varintMax + count*s.elem.most
	}
	for i := 0; i < count && size <= MaxValueSize; i++ {
		size += s.elem.sizeBound(s.element(first, i), depth+1)
	}
	return varintMax + size
}

func (s *shape) mapSizeBound(table reflect.Value, depth int) (size int) {
	if table.Len() == 0 || s.key.most != unbounded && s.elem.most != unbounded {
		return varintMax + table.Len()*(s.key.most+s.elem.most)
	}
	key, value := reflect.New(s.key.typ), reflect.New(s.elem.typ)
	for each := table.MapRange(); size <= MaxValueSize && each.Next(); {
		key.Elem().SetIterKey(each)
		value.Elem().SetIterValue(each)
		size += s.key.sizeBound(key.UnsafePointer(), depth+1) + s.elem.sizeBound(value.UnsafePointer(), depth+1)
	}
	return varintMax + size
}
