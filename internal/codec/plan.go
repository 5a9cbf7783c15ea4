package codec

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// MaxFields is the most numbers, bools and references in one plain component.
const MaxFields = 1024

// Plan is a plain type laid out flat, so that no value needs reflection.
type Plan struct {
	Fields []Field
	// Refs are the offsets of entity references, which each receiver gets in its own ids.
	Refs     []uintptr
	refNames []string
}

// NewPlan refuses a type that is not plain.
func NewPlan(typ reflect.Type) (*Plan, error) {
	if err := CheckPlain(typ); err != nil {
		return nil, err
	}
	return flatten(NameOf(typ), typ)
}

func flatten(path string, typ reflect.Type) (*Plan, error) {
	plan := &Plan{}
	root, err := walkSent(path, typ)
	if err == nil {
		err = plan.add(path, root, 0)
	}
	return plan, err
}

// Load fills a word for each field. A number out of range gives the nearest word in range, and is named by the error.
func (p *Plan) Load(value unsafe.Pointer, words []uint64) (clamped error) {
	for i := range p.Fields {
		var err error
		if f := &p.Fields[i]; f.Quaternion == nil {
			word, inRange := f.Load(value)
			if !inRange {
				err = f.RangeError(value)
			}
			words[i] = word
		} else if f.Part == 0 {
			err = f.Quaternion.load(value, words[i:])
		}
		if err != nil {
			clamped = errors.Join(clamped, err)
		}
	}
	return clamped
}

// Store undoes Load. It fails only on a 32-bit machine, for an int or uint that does not fit.
func (p *Plan) Store(value unsafe.Pointer, words []uint64) error {
	for i := range p.Fields {
		f := &p.Fields[i]
		if err := f.checkFits(words[i]); err != nil {
			return err
		}
		if f.Quaternion == nil {
			f.Store(value, words[i])
		} else if f.Part == 0 {
			f.Quaternion.SetRotation(value, f.Quaternion.Rounded(words[i:]))
		}
	}
	return nil
}

// LoadUnrounded is Load, but the word of a quantized field is its number, as the bits of a float64.
func (p *Plan) LoadUnrounded(value unsafe.Pointer, words []uint64) {
	for i := range p.Fields {
		switch f := &p.Fields[i]; {
		case !f.Quantized():
			words[i], _ = f.Load(value)
		case f.Quaternion == nil:
			words[i] = math.Float64bits(f.Float(value))
		case f.Part == 0:
			rotation, _ := f.Quaternion.Rotation(value)
			rotation.PutBits(words[i:])
		}
	}
}

// StoreUnrounded undoes LoadUnrounded.
func (p *Plan) StoreUnrounded(value unsafe.Pointer, words []uint64) {
	for i := range p.Fields {
		switch f := &p.Fields[i]; {
		case !f.Quantized():
			f.Store(value, words[i])
		case f.Quaternion == nil:
			f.SetFloat(value, math.Float64frombits(words[i]))
		case f.Part == 0:
			f.Quaternion.SetRotation(value, RodriguesFromBits(words[i:]))
		}
	}
}

func (p *Plan) add(path string, n *node, offset uintptr) (err error) {
	switch n.kind {
	case entityKind:
		p.Refs, p.refNames = append(p.Refs, offset), append(p.refNames, path)
	case numberKind:
		field := n.field
		field.Name, field.Offset, field.drawing = path, offset, n.tag.drawing
		p.Fields = append(p.Fields, field)
	case quaternionKind:
		p.Fields = append(p.Fields, n.field.Quaternion.movedTo(path, offset).parts[:]...)
		p.Fields[len(p.Fields)-3].drawing = n.tag.drawing
	case arrayKind:
		for i := 0; i < n.typ.Len() && err == nil; i++ {
			err = p.add(fmt.Sprintf("%s[%d]", path, i), n.elem, offset+uintptr(i)*n.elem.size)
		}
	case structKind:
		for i := 0; i < len(n.members) && err == nil; i++ {
			err = p.add(path+"."+n.members[i].Name, n.members[i].node, offset+n.members[i].Offset)
		}
	default:
		err = fmt.Errorf("field %s is a %v, which is not plain", path, n.typ)
	}
	if err == nil && len(p.Fields)+len(p.Refs) > MaxFields {
		err = fmt.Errorf("field %s is past the limit of %d fields: keep so large a value in the store", path, MaxFields)
	}
	return err
}

// CheckPlain refuses a type that holds a pointer. arche moves components without telling the garbage collector, which
// then frees what they point to.
func CheckPlain(typ reflect.Type) error {
	if typ.Kind() == reflect.Pointer {
		return fmt.Errorf("%v is a pointer: give the %v itself", typ, typ.Elem())
	}
	if path, found := walkAll(typ).findPointer(NameOf(typ)); found != nil {
		return fmt.Errorf("field %s is a %v, and arche corrupts components that hold pointers: "+
			"keep %s in the typed store (StoreOf, ReplicateStored) instead", path, found.typ, NameOf(typ))
	}
	return nil
}

// findPointer returns the first field that holds one, or nil.
func (n *node) findPointer(path string) (string, *node) {
	switch {
	case n.kind == arrayKind && n.size > 0:
		return n.elem.findPointer(path + "[0]")
	case n.kind >= stringKind:
		return path, n
	}
	for _, m := range n.members {
		if path, found := m.findPointer(path + "." + m.Name); found != nil {
			return path, found
		}
	}
	return "", nil
}
