package moment

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
)

// contents are copies of all components and stored values.
type contents struct {
	tables []table
	stores []table // each with one column
	size   int
}

type table struct {
	entities []ecs.Entity
	columns  []column
}

// A column has a copy of each value if that is safe from the game's later writes, and else its text.
type column struct {
	typ    reflect.Type
	values reflect.Value
	texts  []string
}

func newColumn(typ reflect.Type) column {
	if isSelfContained(typ) {
		return column{typ: typ, values: reflect.New(reflect.SliceOf(typ)).Elem()}
	}
	return column{typ: typ}
}

func isSelfContained(typ reflect.Type) bool {
	switch typ.Kind() {
	case reflect.Array:
		return isSelfContained(typ.Elem())
	case reflect.Struct:
		for field := range typ.Fields() {
			if !isSelfContained(field.Type) {
				return false
			}
		}
		return true
	default:
		return typ.Kind() <= reflect.Complex128 || typ.Kind() == reflect.String
	}
}

func (c *column) add(value reflect.Value) {
	if c.values.IsValid() {
		c.values.Set(reflect.Append(c.values, value))
	} else {
		c.texts = append(c.texts, format(value))
	}
}

func (c *column) addAll(values reflect.Value) {
	if c.values.IsValid() {
		c.values = reflect.AppendSlice(c.values, values)
		return
	}
	for _, value := range values.Seq2() {
		c.add(value)
	}
}

func (c *column) text(row int) string {
	if c.values.IsValid() {
		return format(c.values.Index(row))
	}
	return c.texts[row]
}

func (c *column) size() (bytes int) {
	if c.values.IsValid() {
		return c.values.Len() * int(c.typ.Size())
	}
	for _, text := range c.texts {
		bytes += len(text)
	}
	return bytes
}

func format(value reflect.Value) string {
	if value.Type().Size() == 0 {
		return ""
	}
	return Clip(fmt.Sprintf("%+v", value), MaxValue)
}

func copyContents(view engine.View) (c contents) {
	for entities, columns := range view.Tables() {
		t := table{entities: slices.Clone(entities)}
		for _, values := range columns {
			if typ := values.Type().Elem(); typ != reflect.TypeFor[ecs.Ghost]() {
				t.columns = append(t.columns, newColumn(typ))
				t.columns[len(t.columns)-1].addAll(values)
			}
		}
		c.tables = append(c.tables, t)
	}
	for e, value := range view.Stored() { // type by type
		if len(c.stores) == 0 || c.stores[len(c.stores)-1].columns[0].typ != value.Type() {
			c.stores = append(c.stores, table{columns: []column{newColumn(value.Type())}})
		}
		store := &c.stores[len(c.stores)-1]
		store.entities = append(store.entities, e)
		store.columns[0].add(value)
	}
	for _, t := range slices.Concat(c.tables, c.stores) {
		for i := range t.columns {
			c.size += t.columns[i].size()
		}
	}
	return c
}

// of visits an entity's values, as a column and a row.
func (c *contents) of(e ecs.Entity, visit func(*column, int)) {
	for _, t := range slices.Concat(c.tables, c.stores) {
		row := slices.Index(t.entities, e)
		for i := 0; i < len(t.columns) && row >= 0; i++ {
			visit(&t.columns[i], row)
		}
	}
}

// prefabs returns nil for a table without that component.
func (t *table) prefabs() []ecs.Prefab {
	for _, c := range t.columns {
		if c.typ == reflect.TypeFor[ecs.Prefab]() {
			return c.values.Interface().([]ecs.Prefab)
		}
	}
	return nil
}
