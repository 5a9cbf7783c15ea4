package schema

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/sightline/sightline/internal/codec"
)

// Identity is how the two sides know a type. They may each declare it, or move it, so its package counts only where
// two types share a name.
type Identity struct {
	Name string
	Type reflect.Type
	// qualified is Name, after as much of the import path as tells it from the others of its kind.
	qualified string
	// order is that of registration.
	order int
}

func newIdentity(typ reflect.Type, order int) Identity {
	return Identity{Name: codec.NameOf(typ), Type: typ, order: order}
}

// New returns a zero value.
func (id *Identity) New() codec.Pointer { return reflect.New(id.Type).UnsafePointer() }

func (id *Identity) compare(other *Identity) int {
	return cmp.Or(cmp.Compare(id.Name, other.Name), cmp.Compare(id.qualified, other.qualified))
}

// qualify tells apart the types of one kind.
func qualify(ids []*Identity) error {
	byName := map[string][]*Identity{}
	for _, id := range ids {
		byName[id.Name] = append(byName[id.Name], id)
	}
	for _, id := range ids {
		elements := strings.Split(id.Type.PkgPath(), "/")
		for depth := 0; ; depth++ {
			suffix := pathSuffix(id.Type, depth)
			clashes := func(other *Identity) bool { return other != id && pathSuffix(other.Type, depth) == suffix }
			if !slices.ContainsFunc(byName[id.Name], clashes) {
				id.qualified = strings.TrimPrefix(suffix+"."+id.Name, ".")
				break
			}
			if depth > len(elements) {
				return fmt.Errorf("two types are called %v, and the other side could not tell them apart: give one another name", id.Type)
			}
		}
	}
	return nil
}

// pathSuffix returns the last elements of a type's import path.
func pathSuffix(typ reflect.Type, count int) string {
	elements := strings.Split(typ.PkgPath(), "/")
	return path.Join(elements[max(0, len(elements)-count):]...)
}
