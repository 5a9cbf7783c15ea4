package schema

import (
	"reflect"
	"unsafe"
)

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
		return s.rowsSizeBound(at, 1, depth)
	}
	first, count := at, 0
	if s.kind == reflect.Array {
		count = s.typ.Len()
	} else {
		first, count = s.contents(at)
	}
	return varintMax + s.elem.rowsSizeBound(first, count, depth+1)
}

// rowsSizeBound goes field by field, so that only those whose size varies are read.
func (s *shape) rowsSizeBound(first unsafe.Pointer, count, depth int) (size int) {
	for _, st := range s.steps {
		if st.most != unbounded {
			size += count * st.most
			continue
		}
		for i := 0; i < count && size <= MaxValueSize; i++ {
			if at := unsafe.Add(first, uintptr(i)*s.size+st.offset); st.op == stringOp {
				size += varintMax + len(*(*string)(at))
			} else {
				size += st.sizeBound(at, depth)
			}
		}
	}
	return size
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
