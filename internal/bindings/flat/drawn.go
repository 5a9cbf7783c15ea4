package flat

import (
	"reflect"
	"unsafe"

	"github.com/sightline/sightline"
)

// drawnRows returns a copy of so many entities' components, as they should be drawn. It lasts until the next call.
func (c *client) drawnRows(t *boundType, entities []sightline.Entity, newest unsafe.Pointer) unsafe.Pointer {
	size := int(t.Codec.Type().Size())
	if t.drawnRoom < len(entities) {
		t.drawnRoom = 2 * len(entities)
		t.drawn = reflect.MakeSlice(reflect.SliceOf(t.Codec.Type()), t.drawnRoom, t.drawnRoom).UnsafePointer()
	}
	copy(unsafe.Slice((*byte)(t.drawn), len(entities)*size), unsafe.Slice((*byte)(newest), len(entities)*size))
	for i, e := range entities {
		c.erased.Drawn(t.Codec.Type(), e, unsafe.Add(t.drawn, i*size))
	}
	return t.drawn
}
