package save

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
	"github.com/sightline/sightline/internal/save/file"
	"github.com/sightline/sightline/spatial"
)

// prepared is a save that has been converted to the game's present types, and of which every value has been read once.
type prepared struct {
	*file.Contents
	// components are by table.
	components [][]*savedType
	runs       []run
}

// A run is values of one type: for the rows from first on, or for those listed.
type run struct {
	*savedType
	inStore bool
	values  file.Column
	first   int32
	listed  []int32
}

func (r *run) row(i int) int32 {
	if r.listed != nil {
		return r.listed[i]
	}
	return r.first + int32(i)
}

type preparer struct {
	prepared
	ids         *translator
	types       *types
	conversions []*stored.Conversion
	discarded   []string
	// refused are the entries that have failed, so that one error can name them all.
	refused map[uint32]bool
	errs    []error
}

// maxErrors is how many faults one error names.
const maxErrors = 32

func prepare(contents *file.Contents, ids *translator, ts *types, discarded []string) (*prepared, error) {
	p := preparer{prepared: prepared{Contents: contents}, ids: ids, types: ts, discarded: discarded, refused: map[uint32]bool{}}
	if err := errors.Join(p.numberRows(), p.checkWalls()); err != nil {
		return nil, err
	}
	p.conversions = contents.Catalog.Match(ts.stored)
	first := int32(0)
	for _, table := range contents.Tables {
		var components []*savedType
		for _, column := range table.Columns {
			r := p.addRun(run{values: column, first: first}, false)
			if r == nil || r.inStore {
				continue
			}
			if slices.Contains(components, r.savedType) {
				return nil, file.Corrupt("an entity has %s twice", r.Name)
			}
			components = append(components, r.savedType)
		}
		p.components, first = append(p.components, components), first+int32(len(table.Entities))
	}
	for _, store := range contents.Stores {
		rows, err := p.rowsOf(store.Entities)
		if err != nil {
			return nil, err
		}
		p.addRun(run{values: store.Column, listed: rows}, true)
	}
	_, err := p.rowsOf(contents.Chosen)
	return &p.prepared, errors.Join(append(p.errs, err)...)
}

func (p *preparer) numberRows() error {
	count := p.Count()
	p.ids.rows = make(map[uint64]int32, count)
	for _, table := range p.Tables {
		for _, id := range table.Entities {
			p.ids.rows[id] = int32(len(p.ids.rows))
		}
	}
	if _, hasZero := p.ids.rows[0]; hasZero || len(p.ids.rows) != count {
		return file.Corrupt("an entity has no id, or another's")
	}
	return nil
}

func (p *preparer) rowsOf(ids []uint64) ([]int32, error) {
	rows := make([]int32, len(ids))
	for i, id := range ids {
		row, found := p.ids.rows[id]
		if !found {
			return nil, file.Corrupt("it names an entity that it does not have")
		}
		rows[i] = row
	}
	return rows, nil
}

func (p *preparer) checkWalls() error {
	var walls spatial.Walls
	for _, wall := range p.Walls {
		if _, err := walls.Add(wall.Wall()); err != nil {
			return file.Corrupt("%w", err)
		}
	}
	return nil
}

// addRun returns nil for values that are discarded or refused. A type that is now kept in the other place moves there.
func (p *preparer) addRun(r run, wasInStore bool) *run {
	entry := r.values.Type
	conversion := p.conversions[entry]
	if p.refused[entry] || conversion.Target == stored.Unknown && conversion.Entry.IsAmong(p.discarded) {
		return nil
	}
	err := conversion.Err
	if conversion.Target == stored.Unknown {
		err = fmt.Errorf("%w: say which type it was Formerly, or Discard it", err)
	}
	if err == nil {
		r.savedType = p.types.list[conversion.Target]
		r.inStore = r.value && (wasInStore || !r.component)
		err = r.convert(conversion, p.ids)
	}
	if errors.Is(err, codec.ErrSameKeys) {
		err = p.explainSameKeys(err)
	}
	if errors.Is(err, codec.ErrMalformed) {
		err = file.Corrupt("%s: %w", conversion.Entry.Name, err)
	}
	if err != nil {
		p.refused[entry] = true
		if len(p.errs) < maxErrors {
			p.errs = append(p.errs, err)
		}
		return nil
	}
	p.runs = append(p.runs, r)
	return &r
}

func (p *preparer) explainSameKeys(err error) error {
	if len(p.ids.gonePrefabs) > 0 {
		err = fmt.Errorf("%w: declare the prefabs %s again", err, strings.Join(p.ids.gonePrefabs, ", "))
	}
	return fmt.Errorf("%w: %w", stored.ErrDropped, err)
}

// convert brings the values to their present form, and reads each.
func (r *run) convert(conversion *stored.Conversion, ids *translator) (err error) {
	if !conversion.Same {
		var converted file.Column
		var value []byte
		for _, old := range r.values.Values() {
			value, err = conversion.Convert(value[:0], old)
			if err != nil {
				return err
			}
			converted.Add(value)
		}
		r.values = converted
	}
	if r.raw() && uintptr(r.values.Width) == r.typ.Size() {
		return nil
	}
	scratch := reflect.New(r.typ).UnsafePointer()
	for _, data := range r.values.Values() {
		if err := r.decode(scratch, data, ids); err != nil {
			return err
		}
	}
	return nil
}
