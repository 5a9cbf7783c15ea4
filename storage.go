package sightline

import (
	"reflect"

	"github.com/sightline/sightline/internal/codec/stored"
	"github.com/sightline/sightline/internal/schema"
)

// Persist makes saves include a type that is not registered, and so is never sent. It may be a component or a stored
// value. All its fields are saved, exported or not. A client's schema need not list it.
func Persist[T any](s *Schema, options ...HistoryOption) {
	s.draft.Storage.AddPersistent(reflect.TypeFor[T](), options)
}

// Transient makes saves leave a type out, whether or not it is registered. A save fails on a type that the schema does not
// mention.
func Transient[T any](s *Schema) {
	s.draft.Storage.Transient = append(s.draft.Storage.Transient, reflect.TypeFor[T]())
}

// Discard makes loading skip the saved values of a type that the game no longer has. Without it, the load fails.
func (s *Schema) Discard(typeName string) {
	s.draft.Storage.Discarded = append(s.draft.Storage.Discarded, typeName)
}

// HistoryOption is the result of [Formerly] or [Migrate]. It is given to [Persist], and is a [ReplicateOption] too.
type HistoryOption = schema.HistoryOption

// Formerly gives the names under which a type was stored before: "Health", or "combat.Health" if two shared that name.
// A field that was renamed takes the tag `formerly:"HP"`.
func Formerly(names ...string) HistoryOption { return HistoryOption{Formerly: names} }

// Migrate converts the stored values of one version of a type. A type starts at version 1, and this raises it to from+1.
// Old is a copy of the type as it was, under any name. New is the type itself, or the Old of the next migration.
//
// The function may move and compare entities, but cannot look them up. If it fails, so does the load.
func Migrate[Old, New any](from uint32, migrate func(Old) (New, error)) HistoryOption {
	return HistoryOption{Migrations: []stored.Migration{stored.NewMigration(from, migrate)}}
}
