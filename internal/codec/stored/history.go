package stored

import (
	"fmt"
	"reflect"
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/layout"
)

// History is what a game says about a type's past.
type History struct {
	// Formerly are its earlier names.
	Formerly   []string
	Migrations []Migration
}

// A Migration is a game's function from one version of a type to the next. A type starts at version 1.
type Migration struct {
	From          uint32
	before, after reflect.Type
	call          func(before, after codec.Pointer) error
}

// NewMigration wraps a function. A panic in it becomes an error.
func NewMigration[Old, New any](from uint32, migrate func(Old) (New, error)) Migration {
	call := func(before, after codec.Pointer) (err error) {
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("%w: %v", codec.ErrPanicked, value)
			}
		}()
		*(*New)(after), err = migrate(*(*Old)(before))
		return err
	}
	return Migration{from, reflect.TypeFor[Old](), reflect.TypeFor[New](), call}
}

func (h *History) version() uint32 {
	version := uint32(1)
	for _, m := range h.Migrations {
		version = max(version, m.From+1)
	}
	return version
}

func (h *History) migrationFrom(version uint32) *Migration {
	if at := slices.IndexFunc(h.Migrations, func(m Migration) bool { return m.From == version }); at >= 0 {
		return &h.Migrations[at]
	}
	return nil
}

func (h *History) check(name string) error {
	for i, m := range h.Migrations {
		if m.From == 0 || h.migrationFrom(m.From) != &h.Migrations[i] {
			return fmt.Errorf("%s has a migration from version %d: versions start at 1, and each has one migration", name, m.From)
		}
	}
	return nil
}

// checkFieldRenames refuses two fields that swap names or claim one, since stored data could mean either.
func checkFieldRenames(name string, description codec.Description) error {
	for _, shape := range description {
		claimed := map[string]bool{}
		for _, field := range shape.Fields {
			claimed[field.Name] = len(field.Formerly) > 0
		}
		for _, field := range shape.Fields {
			for _, old := range field.Formerly {
				if claimed[old] {
					return fmt.Errorf("field %s of %s was formerly %s, which another rename uses: write a migration", field.Name, name, old)
				}
				claimed[old] = true
			}
		}
	}
	return nil
}

// run returns the step that calls the function on bytes.
func (m *Migration) run(name string, before, after *codec.Exact) step {
	return func(to, data []byte) ([]byte, error) {
		old, fresh := reflect.New(m.before).UnsafePointer(), reflect.New(m.after).UnsafePointer()
		refs := &tokens{}
		if err := before.Read(old, data, refs); err != nil {
			return to, err
		}
		if err := m.call(old, fresh); err != nil {
			return to, fmt.Errorf("the migration of %s from version %d: %w", name, m.From, err)
		}
		return after.Append(to, fresh, refs)
	}
}

// tokens stand for entities during a migration, which can move and compare them, but has no world to look them up in.
type tokens struct {
	entities map[uint64]arche.Entity
	ids      map[arche.Entity]uint64
}

func (t *tokens) RefID(e arche.Entity) uint64 { return t.ids[e] }

func (t *tokens) RefEntity(id uint64) arche.Entity {
	if t.ids == nil {
		t.entities, t.ids = map[uint64]arche.Entity{0: {}}, map[arche.Entity]uint64{}
	}
	e, known := t.entities[id]
	if !known {
		e = layout.EntityOf(uint32(len(t.entities)), 0)
		t.entities[id], t.ids[e] = e, id
	}
	return e
}

// FirstType returns what the migration from version 1 takes, or nil if there is none.
func (h *History) FirstType() reflect.Type {
	if m := h.migrationFrom(1); m != nil {
		return m.before
	}
	return nil
}
