package codec

import (
	"reflect"
	"unsafe"
)

// sizeBound is at least the encoded size, and is past MaxValueSize where only encoding can tell.
func (n *node) sizeBound(at unsafe.Pointer, depth int) (size int) {
	switch {
	case n.most != unbounded:
		return n.most
	case n.maxLength > 0 && reflect.NewAt(n.typ, at).Elem().Len() > n.maxLength:
		return MaxValueSize + 1
	case n.kind == stringKind:
		return varintMax + len(*(*string)(at))
	case depth >= MaxDepth:
		return MaxValueSize + 1
	case n.kind == mapKind:
		return n.mapSizeBound(reflect.NewAt(n.typ, at).Elem(), depth)
	case n.kind == structKind:
		return n.rowsSizeBound(at, 1, depth)
	}
	first, count := n.contents(at)
	return varintMax + n.elem.rowsSizeBound(first, count, depth+1)
}

// rowsSizeBound goes field by field, so that only those whose size varies are read.
func (n *node) rowsSizeBound(first unsafe.Pointer, count, depth int) (size int) {
	for _, st := range n.steps {
		if st.most != unbounded {
			size += int(min(int64(count)*int64(st.most), MaxValueSize+1)) // which cannot overflow 32 bits
			continue
		}
		for i := 0; i < count && size <= MaxValueSize; i++ {
			if at := unsafe.Add(first, uintptr(i)*n.size+st.offset); st.op == stringOp {
				size += varintMax + len(*(*string)(at))
			} else {
				size += st.sizeBound(at, depth)
			}
		}
	}
	return size
}

func (n *node) mapSizeBound(table reflect.Value, depth int) (size int) {
	if table.Len() == 0 || n.key.most != unbounded && n.elem.most != unbounded {
		return varintMax + table.Len()*(n.key.most+n.elem.most)
	}
	key, value := reflect.New(n.key.typ), reflect.New(n.elem.typ)
	for each := table.MapRange(); size <= MaxValueSize && each.Next(); {
		key.Elem().SetIterKey(each)
		value.Elem().SetIterValue(each)
		size += n.key.sizeBound(key.UnsafePointer(), depth+1) + n.elem.sizeBound(value.UnsafePointer(), depth+1)
	}
	return varintMax + size
}
