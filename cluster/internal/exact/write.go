package exact

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
)

// maxDepth is how deep slices, maps and pointers may nest.
const maxDepth = 80

// Refs translates between a node's entities and their ids in the cluster. The zero entity is id 0.
type Refs interface {
	RefID(ecs.Entity) uint64
	RefEntity(uint64) ecs.Entity
}

// Append appends a value. Equal values give equal bytes. It fails for a value that contains itself, and for a
// function, channel or interface that is not nil.
func (c *Codec) Append(to []byte, value unsafe.Pointer, refs Refs) ([]byte, error) {
	if c.flat > 0 {
		return append(to, bytesAt(value, c.flat)...), nil
	}
	w := writer{bytes: to, refs: refs}
	w.write(c.root, value)
	return w.bytes, w.err
}

type writer struct {
	bytes []byte
	refs  Refs
	depth int
	err   error
}

func bytesAt(at unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(at), size) }

func (w *writer) write(p *plan, value unsafe.Pointer) {
	for i := range p.steps {
		s := &p.steps[i]
		switch at := unsafe.Add(value, s.offset); s.kind {
		case reflect.Uint8:
			w.bytes = append(w.bytes, bytesAt(at, s.size)...)
		case reflect.Struct:
			w.bytes = binary.LittleEndian.AppendUint64(w.bytes, w.refs.RefID(*(*ecs.Entity)(at)))
		case reflect.String:
			w.count(len(*(*string)(at)))
			w.bytes = append(w.bytes, *(*string)(at)...)
		default:
			w.nested(s, at)
		}
	}
}

func (w *writer) count(count int) { w.bytes = binary.AppendUvarint(w.bytes, uint64(count)) }

func (w *writer) nested(s *step, at unsafe.Pointer) {
	if w.depth++; w.depth > maxDepth {
		w.err = fmt.Errorf("field %s nests deeper than %d, or contains itself", s.path, maxDepth)
	}
	switch first := *(*unsafe.Pointer)(at); {
	case w.err != nil:
	case s.elem == nil:
		if first != nil {
			w.err = fmt.Errorf("field %s holds a %v, which cannot leave its process", s.path, s.typ)
		}
	case first == nil:
		w.count(0)
	case s.kind == reflect.Pointer:
		w.count(1)
		w.write(s.elem, first)
	case s.kind == reflect.Slice:
		w.elements(s.elem, first, len(*(*[]byte)(at)))
	default:
		w.entries(s, reflect.NewAt(s.typ, at).Elem())
	}
	w.depth--
}

func (w *writer) elements(p *plan, first unsafe.Pointer, count int) {
	if w.count(count); p.isRun() {
		w.bytes = append(w.bytes, bytesAt(first, uintptr(count)*p.typ.Size())...)
		return
	}
	for i := range uintptr(count) {
		w.write(p, unsafe.Add(first, i*p.typ.Size()))
		w.pad(p.least)
	}
}

// pad gives an element that holds nothing a byte, so that no count can promise more than the bytes hold.
func (w *writer) pad(least int) {
	if least == 0 {
		w.bytes = append(w.bytes, 0)
	}
}

// entries sorts by bytes, since Go's own order is random.
func (w *writer) entries(s *step, table reflect.Value) {
	w.count(table.Len())
	key, value, start := reflect.New(s.key.typ), reflect.New(s.elem.typ), len(w.bytes)
	var entries [][]byte
	for each := table.MapRange(); each.Next(); {
		key.Elem().SetIterKey(each)
		value.Elem().SetIterValue(each)
		w.write(s.key, key.UnsafePointer())
		w.write(s.elem, value.UnsafePointer())
		w.pad(s.key.least + s.elem.least)
		entries, w.bytes = append(entries, bytes.Clone(w.bytes[start:])), w.bytes[:start]
	}
	slices.SortFunc(entries, bytes.Compare)
	for _, entry := range entries {
		w.bytes = append(w.bytes, entry...)
	}
}
