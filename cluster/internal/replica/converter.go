package replica

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
	"github.com/sightline/sightline/internal/layout"
)

// A Converter turns what was stored under another schema into this node's form. Any goroutine may use it.
type Converter struct {
	format *Format
	theirs *catalog
	// These are beside those of their catalog.
	types, events, tells []valueConverter
	// prefabs are ours, by their ids. It is nil if every id means what it did.
	prefabs prefabIDs
}

type valueConverter struct {
	*stored.Conversion
	// codec is that of the target. It is nil if there is none, or the game's own functions write it.
	codec *codec.Exact
}

// ConverterFrom returns nil for a catalog that is this node's.
func (f *Format) ConverterFrom(data []byte) (*Converter, error) {
	if bytes.Equal(data, f.Catalog) {
		return nil, nil
	}
	return f.parseCatalog(data)
}

func (f *Format) parseCatalog(data []byte) (*Converter, error) {
	theirs, err := codec.Unmarshal[catalog](data, nil)
	if err != nil {
		return nil, err
	}
	untyped := func(k storedKind) bool { return k.Role != ownRole && k.Type >= uint32(len(theirs.Types)) }
	if len(theirs.Types)+len(theirs.Events)+len(theirs.Tells) > stored.MaxTypes || len(theirs.Tells) != len(theirs.TellNames) || slices.ContainsFunc(theirs.Kinds, untyped) {
		return nil, fmt.Errorf("%w: the catalog is too large, or contradicts itself", codec.ErrMalformed)
	}
	return f.newConverter(&theirs), nil
}

func (f *Format) newConverter(theirs *catalog) *Converter {
	ours := &f.described
	c := &Converter{format: f, theirs: theirs}
	c.types, c.events, c.tells = match(theirs.Types, ours.types), match(theirs.Events, ours.events), match(theirs.Tells, ours.tells)
	if !slices.Equal(theirs.Prefabs, ours.Prefabs[:min(len(theirs.Prefabs), len(ours.Prefabs))]) {
		c.prefabs = prefabIDs{}
		for i, name := range theirs.Prefabs {
			c.prefabs[ecs.PrefabID(i+1)] = ecs.PrefabID(1 + slices.Index(ours.Prefabs, name))
		}
	}
	return c
}

func match(theirs stored.Catalog, ours []*stored.Type) (converters []valueConverter) {
	for _, conversion := range theirs.Match(ours) {
		v := valueConverter{Conversion: conversion}
		if v.Target == stored.Unknown {
			v.Err = fmt.Errorf("%w: say which type it was Formerly, or Discard it", v.Err)
		} else if exact := ours[v.Target].Codec; exact != nil {
			v.codec = codec.NewExact(exact.Type(), false, reflect.TypeFor[ecs.PrefabID]())
		}
		converters = append(converters, v)
	}
	return converters
}

// Records converts some that are encoded.
func (c *Converter) Records(data []byte) (converted []byte, err error) {
	r := codec.Reader{Rest: data}
	for len(r.Rest) > 0 && err == nil {
		record := readRecord(&r)
		record.Parts, err = c.parts(record.Parts, c.addPart)
		converted = record.append(converted)
	}
	return converted, cmp.Or(r.Err, err)
}

func (c *Converter) parts(data []byte, add func(*Parts, storedKind, []byte) error) (parts Parts, err error) {
	r := codec.Reader{Rest: data}
	for len(r.Rest) > 0 && err == nil {
		kind, value := r.Uvarint(), r.Blob()
		if kind >= uint64(len(c.theirs.Kinds)) {
			r.Fail("a part is of no kind in the catalog")
		} else if kind <= teleportKind {
			parts.put(uint16(kind), value)
		} else {
			err = add(&parts, c.theirs.Kinds[kind], value)
		}
	}
	return parts, cmp.Or(r.Err, err)
}

func (c *Converter) addPart(parts *Parts, kind storedKind, data []byte) error {
	if kind.Role == ownRole || kind.Role > twinRole {
		return fmt.Errorf("%w: a part is of a kind that is never stored", codec.ErrMalformed)
	} else if kind.Role == twinRole { // it is made again, so a new schema counts as a mark
		return nil
	}
	v := c.types[kind.Type]
	if kind.Role == membersRole { // an audience that is no longer Custom has no use for them
		if target := c.ourKind(v, membersRole); target >= 0 {
			parts.put(uint16(target), data)
		}
		return nil
	}
	if c.discards(v) {
		return nil
	}
	data, err := c.value(v, v.Convert, data)
	if err != nil && kind.Role == inputRole {
		return nil
	} else if err != nil {
		return err
	}
	target := uint16(c.ourKind(v, kind.Role, componentRole, valueRole, inputRole))
	if parts.has(target) {
		return fmt.Errorf("%w: an entity has %s both as a component and as a stored value, and can now have only one", stored.ErrDropped, v.Entry.Name)
	}
	parts.put(target, data)
	return nil
}

// ourKind returns the number of the target's kind, in the first of some roles that it has, or -1.
func (c *Converter) ourKind(v valueConverter, roles ...role) int {
	for _, r := range roles {
		if kind := slices.Index(c.format.described.Kinds, storedKind{r, uint32(v.Target)}); kind >= 0 {
			return kind
		}
	}
	return -1
}

func (c *Converter) discards(v valueConverter) bool {
	return v.Target == stored.Unknown && v.Entry.IsAmong(c.format.schema.Storage.Discarded)
}

// value reads what it has changed and writes it again, which gives prefabs their new ids and puts maps in order.
func (c *Converter) value(v valueConverter, convert func(to, data []byte) ([]byte, error), data []byte) ([]byte, error) {
	data, err := convert(nil, data)
	if err != nil || v.codec == nil || v.Same && c.prefabs == nil {
		return data, err
	}
	value := reflect.New(v.codec.Type()).UnsafePointer()
	err = v.codec.Read(value, data, c.prefabs)
	if errors.Is(err, codec.ErrSameKeys) {
		return nil, fmt.Errorf("%w: %w, as those of two prefabs that are gone are", stored.ErrDropped, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", v.Entry.Name, err)
	}
	return v.codec.Append(nil, value, SameIDs)
}

// Tell converts a message between entities. kept is false if its type is discarded.
func (c *Converter) Tell(told letter.TellBody) (_ letter.TellBody, kept bool, err error) {
	at := slices.Index(c.theirs.TellNames, told.Type)
	if at < 0 { // it was given to OnTell after Setup
		return told, true, nil
	}
	v := c.tells[at]
	if c.discards(v) {
		return told, false, nil
	}
	value, err := c.value(v, v.Convert, told.Value)
	if err != nil {
		return told, false, fmt.Errorf("a Tell that has yet to be handled: %w", err)
	}
	return letter.TellBody{Type: c.format.described.TellNames[v.Target], Value: value}, true, nil
}

// Event converts a letter.OwedBody. It leaves out the fields that the type no longer has, which no client could be sent.
func (c *Converter) Event(data []byte) ([]byte, error) {
	event, err := codec.Unmarshal[letter.OwedBody](data, nil)
	if err != nil || int(event.Index) >= len(c.events) {
		return nil, cmp.Or(err, letter.ErrUnknownKind)
	}
	v := c.events[event.Index]
	if v.Target == stored.Unknown {
		return nil, fmt.Errorf("the event %.100s is no longer in the schema", v.Entry.Name)
	}
	event.Index = uint16(v.Target)
	event.Value, err = c.value(v, v.Narrow, event.Value)
	return codec.Marshal(nil, &event, nil), err
}

// prefabIDs renumbers the prefabs in a value, unless it is nil. An entity keeps its id, as its own bits.
type prefabIDs map[ecs.PrefabID]ecs.PrefabID

// SameIDs is for a value that is read only to be written again.
var SameIDs codec.Refs = prefabIDs(nil)

func (prefabIDs) RefID(e ecs.Entity) uint64 { return uint64(e.Generation())<<32 | uint64(e.ID()) }

func (prefabIDs) RefEntity(id uint64) ecs.Entity { return layout.EntityOf(uint32(id), uint32(id>>32)) }

func (ids prefabIDs) Local(_ reflect.Type, value codec.Pointer) {
	if id := (*ecs.PrefabID)(value); ids != nil {
		*id = ids[*id]
	}
}
