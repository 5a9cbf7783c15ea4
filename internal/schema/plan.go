package schema

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// MaxFields is the most numbers, bools and references in one plain component.
const MaxFields = 1024

var entityType = reflect.TypeFor[arche.Entity]()

// Plan is a plain type laid out flat, so that no value needs reflection.
type Plan struct {
	Fields []Field
	// Together counts the first fields, which are sent whenever any field is: an only field, or a position's two ground axes.
	Together int
	// Refs are the offsets of entity references, which each receiver gets in its own ids.
	Refs []uintptr
}

func newPlan(name string, typ reflect.Type) (*Plan, error) {
	plan := &Plan{}
	err := plan.add(name, typ, 0, tag{})
	if len(plan.Fields) == 1 {
		plan.Together = 1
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

// Store undoes Load.
func (p *Plan) Store(value unsafe.Pointer, words []uint64) {
	for i := range p.Fields {
		if f := &p.Fields[i]; f.Quaternion == nil {
			f.Store(value, words[i])
		} else if f.Part == 0 {
			f.Quaternion.SetRotation(value, f.Quaternion.Rounded(words[i:]))
		}
	}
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

func (p *Plan) add(path string, typ reflect.Type, offset uintptr, limits tag) error {
	quaternion, err := newQuaternion(path, typ, offset, limits)
	switch {
	case err != nil:
		return err
	case quaternion != nil:
		p.Fields = append(p.Fields, quaternion.parts[:]...)
	case typ == entityType:
		p.Refs = append(p.Refs, offset)
	case isScalar(typ.Kind()):
		field, err := newField(path, typ, limits)
		if err != nil {
			return err
		}
		field.Offset = offset
		p.Fields = append(p.Fields, field)
	case typ.Kind() == reflect.Array:
		for i := range typ.Len() {
			at := offset + uintptr(i)*typ.Elem().Size()
			if err := p.add(fmt.Sprintf("%s[%d]", path, i), typ.Elem(), at, limits); err != nil {
				return err
			}
		}
	case typ.Kind() == reflect.Struct:
		list, err := members(path, typ, limits)
		for i := 0; i < len(list) && err == nil; i++ {
			err = p.add(list[i].path, list[i].Type, offset+list[i].Offset, list[i].limits)
		}
		return err
	default:
		return unsendable(path, typ)
	}
	if len(p.Fields)+len(p.Refs) > MaxFields {
		return fmt.Errorf("field %s is past the limit of %d fields: keep so large a value in the store", path, MaxFields)
	}
	return nil
}

func unsendable(path string, typ reflect.Type) error {
	return fmt.Errorf("field %s is a %v, which cannot be sent: tag it `sightline:\"-\"`", path, typ)
}

func (p *Plan) layout() string {
	var text strings.Builder
	for i := range p.Fields {
		text.WriteString(p.Fields[i].layout())
	}
	return fmt.Sprint(text.String(), len(p.Refs))
}

// CheckPlain refuses a type that holds a pointer. arche moves components without telling the garbage collector, which
// then frees what they point to.
func CheckPlain(typ reflect.Type) error {
	holdsPointer := func(t reflect.Type) bool {
		return t.Kind() > reflect.Array && t.Kind() != reflect.Struct
	}
	if typ.Kind() == reflect.Pointer {
		return fmt.Errorf("%v is a pointer: give the %v itself", typ, typ.Elem())
	}
	if path, found := findField(nameOf(typ), typ, holdsPointer); found != nil {
		return fmt.Errorf("field %s is a %v, and arche corrupts components that hold pointers: "+
			"keep %s in the typed store (StoreOf, ReplicateStored) instead", path, found, nameOf(typ))
	}
	return nil
}

// findField looks through structs and arrays for the first type that matches.
func findField(path string, typ reflect.Type, matches func(reflect.Type) bool) (string, reflect.Type) {
	switch {
	case matches(typ):
		return path, typ
	case typ.Kind() == reflect.Array && typ.Len() > 0:
		return findField(path+"[0]", typ.Elem(), matches)
	case typ.Kind() == reflect.Struct:
		for field := range typ.Fields() {
			if path, found := findField(path+"."+field.Name, field.Type, matches); found != nil {
				return path, found
			}
		}
	}
	return "", nil
}

// nameOf leaves out the package, so that server and client may each declare the type.
func nameOf(typ reflect.Type) string {
	if typ.Name() == "" {
		return typ.String()
	}
	return typ.Name()
}
