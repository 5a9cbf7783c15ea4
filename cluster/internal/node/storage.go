package node

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/sightline/sightline/internal/schema"
)

// shareTypes lets a game list an unregistered type once. One that the schema persists is carried, and one that is carried
// is saved. The same goes for those that may be lost.
func shareTypes(c *Config, compiled *schema.Schema) (carried, local []reflect.Type) {
	storage := &compiled.Storage
	var persistent []reflect.Type
	for _, p := range storage.Persistent {
		persistent = append(persistent, p.Type)
	}
	slices.SortFunc(persistent, func(a, b reflect.Type) int { return cmp.Compare(a.String(), b.String()) })
	isDecided := func(typ reflect.Type) bool {
		return compiled.Column(typ) != nil || slices.Contains(c.Carry, typ) || slices.Contains(c.Leave, typ)
	}
	carried = slices.Concat(c.Carry, slices.DeleteFunc(slices.Clone(persistent), isDecided))
	local = slices.Concat(c.Leave, slices.DeleteFunc(slices.Clone(storage.Transient), isDecided))

	isListed := func(typ reflect.Type) bool {
		return slices.Contains(persistent, typ) || slices.Contains(storage.Transient, typ)
	}
	for _, typ := range slices.DeleteFunc(slices.Clone(c.Carry), isListed) {
		storage.AddPersistent(typ, nil)
	}
	storage.Transient = append(storage.Transient, slices.DeleteFunc(slices.Clone(c.Leave), isListed)...)
	return carried, local
}
