// Package codec compiles a Go type, once, so that no value needs reflection. One walk makes a tree of nodes, and three
// forms are built on it: a [Plan] lays a component out as words, a [Codec] turns any value into bytes for the other
// side of a connection, and an [Exact] does so with nothing rounded, for another server.
package codec

import (
	"fmt"
	"reflect"
	"slices"

	arche "github.com/mlange-42/arche/ecs"
)

// A node is a type under one tag. A type that contains itself gives a cycle of nodes.
type node struct {
	typ  reflect.Type
	size uintptr
	kind kind
	tag  tag
	// path is where the walk first met it, for errors.
	path string

	field     Field // of a number, or the first of a quaternion's
	members   []member
	key, elem *node
	// maxLength is that of a string, slice or map, or 0 for any.
	maxLength int
	// local is set for a type whose values mean something only in their own process.
	local bool

	program
}

type kind uint8

const (
	numberKind kind = iota // or a bool
	quaternionKind
	entityKind
	structKind
	arrayKind
	// The kinds from here on hold pointers.
	stringKind
	sliceKind
	pointerKind
	mapKind
	binaryKind // only in the stored form: a struct that marshals itself
	opaqueKind // a function, channel or interface, which cannot leave its process
)

var kinds = map[reflect.Kind]kind{
	reflect.String: stringKind, reflect.Struct: structKind, reflect.Array: arrayKind,
	reflect.Slice: sliceKind, reflect.Pointer: pointerKind, reflect.Map: mapKind,
}

func kindOf(typ reflect.Type) kind {
	switch kind, known := kinds[typ.Kind()]; {
	case typ == reflect.TypeFor[arche.Entity]():
		return entityKind
	case known:
		return kind
	case typ.Kind() <= reflect.Complex128:
		return numberKind
	}
	return opaqueKind
}

// member is a field of a struct.
type member struct {
	reflect.StructField
	*node
	// declared is the value that its default tag gives, if it has one.
	declared reflect.Value
}

// mode says which fields a walk takes.
type mode uint8

const (
	// sentFields obeys the tags, and refuses what cannot be sent to a client.
	sentFields mode = iota
	allFields
	// untaggedFields leaves out those tagged "-", and reads no other tag.
	untaggedFields
	// storedFields is allFields, but does not look inside a struct that marshals itself.
	storedFields
)

type walker struct {
	mode  mode
	local []reflect.Type
	// known has all nodes but numbers and quaternions, whose fields are named by their paths.
	known map[nodeKey]*node
	// trimmed is set once a field has been left out.
	trimmed bool
	// tagged are the fields with tags of their own, which can be checked only once the tree is whole.
	tagged []taggedField
}

type taggedField struct {
	path string
	own  tag
	node *node
}

type nodeKey struct {
	typ reflect.Type
	tag tag
}

func newWalker(mode mode) *walker { return &walker{mode: mode, known: map[nodeKey]*node{}} }

// walkAll takes every field of a type, which cannot fail.
func walkAll(typ reflect.Type) *node {
	root, _ := newWalker(allFields).walk(NameOf(typ), typ, tag{})
	return root
}

// walkSent takes the fields that go to the other side of a connection.
func walkSent(path string, typ reflect.Type) (*node, error) {
	w := newWalker(sentFields)
	root, err := w.walk(path, typ, tag{})
	if err != nil {
		return nil, err
	}
	for _, field := range w.tagged {
		if err := field.own.checkApplies(field.node); err != nil {
			return nil, fmt.Errorf("the tag of field %s: %w", field.path, err)
		}
	}
	return root, nil
}

func (w *walker) walk(path string, typ reflect.Type, t tag) (*node, error) {
	if known := w.known[nodeKey{typ, t}]; known != nil {
		return known, nil
	}
	n := &node{typ: typ, size: typ.Size(), kind: kindOf(typ), tag: t, path: path, local: slices.Contains(w.local, typ)}
	quaternion, err := newQuaternion(path, typ, t)
	switch {
	case err != nil:
	case quaternion != nil:
		n.kind, n.field = quaternionKind, quaternion.parts[0]
	case w.mode == storedFields && marshalsItself(typ):
		n.kind = binaryKind
	case w.mode == sentFields && (n.kind == opaqueKind || n.kind == numberKind && !isScalar(typ.Kind())):
		err = fmt.Errorf("field %s is a %v, which cannot be sent: tag it `sightline:\"-\"`", path, typ)
	case n.kind == numberKind:
		n.field, err = newField(path, typ, t.numberTag)
	default:
		w.known[nodeKey{typ, t}] = n
		err = w.walkInside(n)
	}
	return n, err
}

func (w *walker) walkInside(n *node) (err error) {
	inner := n.tag
	if n.kind == stringKind || n.kind == sliceKind || n.kind == mapKind {
		n.maxLength, inner = n.tag.takeLength()
	}
	switch n.kind {
	case structKind:
		return w.walkMembers(n)
	case arrayKind, sliceKind, pointerKind, mapKind:
		n.elem, err = w.walk(n.path+"[]", n.typ.Elem(), inner)
	}
	if n.kind == mapKind && err == nil {
		n.key, err = w.walk(n.path+"[key]", n.typ.Key(), tag{lengths: inner.lengths})
	}
	return err
}

func (w *walker) walkMembers(n *node) (err error) {
	for field := range n.typ.Fields() {
		path, own := n.path+"."+field.Name, settings{omit: w.mode == untaggedFields && field.Tag.Get(tagName) == "-"}
		if w.mode == sentFields {
			own, err = settingsOf(path, field)
		}
		if err != nil {
			return err
		}
		if own.omit || field.Name == "_" {
			w.trimmed = w.trimmed || own.omit
			continue
		}
		inner, err := w.walk(path, field.Type, own.over(n.tag))
		if err != nil {
			return err
		}
		declared, err := parseDefault(inner, own.fallback)
		if err != nil {
			return fmt.Errorf("the default of field %s: %w", path, err)
		}
		n.members = append(n.members, member{field, inner, declared})
		if own.tag != (tag{}) {
			w.tagged = append(w.tagged, taggedField{path, own.tag, inner})
		}
	}
	return nil
}

// reachable lists a node and all beneath it, once each, parents first.
func (n *node) reachable() []*node {
	list, _ := n.numbered()
	return list
}

// numbered is reachable, with the place of each in the list. That of nil is 0.
func (n *node) numbered() (list []*node, places map[*node]uint32) {
	places = map[*node]uint32{nil: 0}
	var visit func(*node)
	visit = func(n *node) {
		if _, seen := places[n]; seen {
			return
		}
		places[n], list = uint32(len(list)), append(list, n)
		for _, m := range n.members {
			visit(m.node)
		}
		visit(n.key)
		visit(n.elem)
	}
	visit(n)
	return list, places
}

// find returns the first reachable node that matches, or nil.
func (n *node) find(matches func(*node) bool) *node {
	for _, each := range n.reachable() {
		if matches(each) {
			return each
		}
	}
	return nil
}

func (n *node) isEntity() bool { return n.kind == entityKind }

// NameOf leaves out the package, so that server and client may each declare the type.
func NameOf(typ reflect.Type) string {
	if typ.Name() == "" {
		return typ.String()
	}
	return typ.Name()
}
