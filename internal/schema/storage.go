package schema

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/sightline/sightline/internal/codec/stored"
)

// Storage is what a game says about stored data, apart from the histories of its columns. Clients have no use for it.
type Storage struct {
	// Persistent are the types that are stored though they are not registered.
	Persistent []Persistent
	// Transient are the types that a save leaves out.
	Transient []reflect.Type
	// Discarded are the names of former types, whose stored values are to be passed over.
	Discarded []string
}

// Persistent is a type that is stored, and never sent.
type Persistent struct {
	Type    reflect.Type
	History stored.History
}

// HistoryOption adds to a type's history.
type HistoryOption stored.History

// AddPersistent lists a type that is not registered.
func (s *Storage) AddPersistent(typ reflect.Type, options []HistoryOption) {
	p := Persistent{Type: typ}
	for _, option := range options {
		option.addTo(&p.History)
	}
	s.Persistent = append(s.Persistent, p)
}

func (o HistoryOption) addTo(h *stored.History) {
	h.Formerly, h.Migrations = slices.Concat(h.Formerly, o.Formerly), slices.Concat(h.Migrations, o.Migrations)
}

func (o HistoryOption) apply(c *Column) error { //nolint:unparam // other options can fail
	o.addTo(&c.History)
	return nil
}

func (s Storage) clone() Storage {
	return Storage{slices.Clone(s.Persistent), slices.Clone(s.Transient), slices.Clone(s.Discarded)}
}

// History returns that of a column or a persistent type. Any other type has none.
func (s *Schema) History(typ reflect.Type) stored.History {
	if column := s.Column(typ); column != nil {
		return column.History
	}
	for _, p := range s.Storage.Persistent {
		if p.Type == typ {
			return p.History
		}
	}
	return stored.History{}
}

func (s *Schema) checkStorage() error {
	listed := map[reflect.Type]bool{}
	for _, p := range s.Storage.Persistent {
		switch {
		case s.Column(p.Type) != nil || listed[p.Type]:
			return fmt.Errorf("%v is in the schema already, so it is saved without another call to Persist", p.Type)
		case slices.Contains(s.Storage.Transient, p.Type):
			return fmt.Errorf("%v was given to both Persist and Transient", p.Type)
		}
		listed[p.Type] = true
	}
	return nil
}
