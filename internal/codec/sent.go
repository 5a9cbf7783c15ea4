package codec

import (
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
)

// This file describes what is sent, as data, so that a build which has other types can read and write it.

// A SentShape is a type as a Codec writes it, or one inside that. Shapes name each other by their places in a list whose
// first is the type's. A quaternion is three numbers, and has FloatForm as every number does.
type SentShape struct {
	Form Form
	// Meaning is a checksum of a number's kind, range and step, of an array's length, or of a greatest length.
	Meaning uint32
	// A number or a reference takes so many Bytes, and then so many Varints. Zero is its zero value, or the nearest in range.
	Bytes, Varints uint8
	Zero           []byte
	// Length is an array's. Padding is always 0, since New refuses elements that hold nothing.
	Length, Padding uint32
	Key, Elem       uint32
	Fields          []SentField
}

// A SentField is a field of a struct.
type SentField struct {
	Name  string
	Shape uint32
	// Default is encoded, and counts if the field has declared one.
	Default  []byte
	Declared bool
}

// Shapes is nil for a type that the game writes itself.
func (c *Codec) Shapes() (shapes []SentShape) {
	nodes, places := c.root.numbered()
	for _, n := range nodes {
		shape := n.sentShape()
		shape.Key, shape.Elem = places[n.key], places[n.elem]
		for _, m := range n.members {
			field := SentField{Name: m.Name, Shape: places[m.node], Declared: m.declared.IsValid()}
			if field.Declared {
				field.Default, _ = m.encodeAlone(m.declared) // New has checked it
			}
			shape.Fields = append(shape.Fields, field)
		}
		shapes = append(shapes, shape)
	}
	return shapes
}

func (n *node) sentShape() SentShape {
	shape := SentShape{Form: forms[n.kind], Meaning: uint32(n.maxLength)}
	switch n.kind {
	case numberKind, quaternionKind:
		shape.Form, shape.Meaning, shape.Bytes = FloatForm, n.field.meaning(), uint8(n.field.fixedBytes())
		if n.kind == quaternionKind {
			shape.Bytes *= 3
		}
		if shape.Bytes == 0 {
			shape.Varints = uint8(n.least)
		}
		shape.Zero, _ = n.encodeAlone(reflect.New(n.typ))
	case entityKind:
		shape.Varints, shape.Zero = 1, []byte{0}
	case arrayKind:
		shape.Length, shape.Meaning = uint32(n.typ.Len()), uint32(n.typ.Len())
	}
	return shape
}

// meaning differs between two fields unless their words stand for the same numbers.
func (f *Field) meaning() uint32 {
	unnamed := *f
	unnamed.Name = ""
	return crc32.ChecksumIEEE(fmt.Append(nil, unnamed.layout(), f.Min, f.Max, f.Part))
}

// A SentPlan is as much of a Plan as it takes to read its words from a frame.
type SentPlan struct {
	Words []SentWord
	// Refs are the names of its references.
	Refs []string
}

// A SentWord is a Field.
type SentWord struct {
	Name                                 string
	Meaning                              uint32
	Lowest                               int64
	Kind, Width                          uint8
	Signed, Wraps, Quantized, Quaternion bool
}

// Sent describes the fields in their present order.
func (p *Plan) Sent() SentPlan {
	sent := SentPlan{Refs: p.refNames}
	for i := range p.Fields {
		f := &p.Fields[i]
		name := f.Name
		if f.Quaternion != nil {
			name = fmt.Sprintf("%s(%d)", name, f.Part)
		}
		sent.Words = append(sent.Words, SentWord{
			name, f.meaning(), f.Lowest, uint8(f.Kind), uint8(f.Width), f.Signed, f.Wraps, f.Quantized(), f.Quaternion != nil,
		})
	}
	return sent
}

// Plan makes one that reads words. It has no type, so it must neither load nor store them.
func (s SentPlan) Plan() (*Plan, error) {
	if len(s.Words)+len(s.Refs) > MaxFields {
		return nil, fmt.Errorf("it is past the limit of %d fields", MaxFields)
	}
	p := &Plan{Refs: make([]uintptr, len(s.Refs)), refNames: s.Refs}
	for _, w := range s.Words {
		f := Field{Name: w.Name, Kind: reflect.Kind(w.Kind), Width: uint(w.Width), Lowest: w.Lowest, Signed: w.Signed, Wraps: w.Wraps}
		if f.Width > 64 || !isScalar(f.Kind) {
			return nil, errors.New("a field has no valid kind or width")
		}
		if w.Quantized {
			f.StepsPerUnit = 1
		}
		if w.Quaternion {
			f.Quaternion = &Quaternion{}
		}
		p.Fields = append(p.Fields, f)
	}
	return p, nil
}
