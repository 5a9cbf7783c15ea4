package stored

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/sightline/sightline/internal/codec"
)

// A plan turns the bytes of one shape into those of another.
type plan struct {
	from, to *shape
	// path is where the planner first met it, for errors.
	path string
	// fields are by the fields of to.
	fields    []source
	key, elem *plan
}

// A source is the stored field that fills one of a struct's. It has no plan if the field is new.
type source struct {
	index int
	*plan
}

type planner struct {
	known map[[2]*shape]*plan
	depth int
	// dropped are the paths of the stored fields that fill none.
	dropped []string
	// altered is set once a field has another name or type.
	altered bool
	err     error
}

// maxDropped is how many fields an error names.
const maxDropped = 16

func (p *planner) failure() error {
	if p.err == nil && len(p.dropped) > 0 {
		return fmt.Errorf("%w: there is no longer a field %s", ErrDropped, strings.Join(p.dropped, ", "))
	}
	return p.err
}

func (p *planner) plan(path string, from, to *shape) *plan {
	if known := p.known[[2]*shape{from, to}]; known != nil {
		return known
	}
	if p.known == nil {
		p.known = map[[2]*shape]*plan{}
	}
	made := &plan{from: from, to: to, path: path}
	p.known[[2]*shape{from, to}] = made
	p.altered = p.altered || from.Form != to.Form || from.Size != to.Size
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.err != nil, from.isNumber() && to.isNumber():
	case p.depth > maxDepth || len(p.known) > maxShapes:
		p.err = malformed("a description is too large")
	case from.Form == codec.ArrayForm && to.Form == codec.ArrayForm && from.Size > to.Size:
		p.err = fmt.Errorf("%w: %s had %d elements, and now has %d", ErrDropped, path, from.Size, to.Size)
	case from.isList() && to.isList() && (from.Form == to.Form || from.elem.least > 0):
		made.elem = p.plan(path+"[]", from.elem, to.elem)
	case from.Form != to.Form || from.Size != to.Size:
		p.err = fmt.Errorf("%w: %s was stored as %v, and is now %v, which needs a migration", ErrDropped, path, from, to)
	case to.Form == codec.StructForm:
		p.planFields(made)
	case to.Form == codec.MapForm:
		made.key, made.elem = p.plan(path+"[key]", from.key, to.key), p.plan(path+"[]", from.elem, to.elem)
	case to.Form == codec.PointerForm:
		made.elem = p.plan(path, from.elem, to.elem)
	}
	return made
}

func (p *planner) planFields(made *plan) {
	unused := map[string]int{}
	for i, field := range made.from.Fields {
		unused[field.Name] = i
	}
	if len(unused) < len(made.from.Fields) {
		p.err = malformed("two fields have one name")
	}
	made.fields = make([]source, len(made.to.Fields))
	// A renamed field chooses first, since a new field may have taken its old name.
	for _, renamed := range []bool{true, false} {
		for i, field := range made.to.Fields {
			if len(field.Formerly) > 0 != renamed {
				continue
			}
			for _, name := range append([]string{field.Name}, field.Formerly...) {
				if index, found := unused[name]; found {
					made.fields[i] = source{index, p.plan(made.path+"."+field.Name, made.from.fields[index], made.to.fields[i])}
					p.altered = p.altered || name != field.Name
					delete(unused, name)
					break
				}
			}
		}
	}
	for _, field := range made.from.Fields {
		if _, dropped := unused[field.Name]; dropped && len(p.dropped) < maxDropped {
			p.dropped = append(p.dropped, made.path+"."+field.Name)
		}
	}
}

// apply appends a value that may be malformed.
func (p *plan) apply(to, data []byte) ([]byte, error) {
	r := codec.Reader{Rest: data}
	p.from.take(&r, 0)
	if err := r.Finish(); err != nil {
		return to, fmt.Errorf("%s: %w", p.path, err)
	}
	return p.convert(to, data)
}

// convert appends a value that has been checked. What is new is zero.
func (p *plan) convert(to, data []byte) ([]byte, error) {
	switch {
	case p.to.isNumber():
		return p.convertNumber(to, data)
	case p.to.Form == codec.StructForm:
		return p.convertFields(to, data)
	case p.elem != nil:
		return p.convertElements(to, data)
	}
	return append(to, data...), nil
}

func (p *plan) convertFields(to, data []byte) (_ []byte, err error) {
	var room [16][]byte
	values := p.from.split(room[:0], data)
	for i, field := range p.fields {
		if field.plan == nil {
			to = appendZeros(to, p.to.fields[i].least)
			continue
		}
		to, err = field.convert(to, values[field.index])
		if err != nil {
			return to, err
		}
	}
	return to, nil
}

func (p *plan) convertElements(to, data []byte) (_ []byte, err error) {
	r := codec.Reader{Rest: data}
	count, missing := p.from.count(&r), 0
	if p.to.Form == codec.ArrayForm {
		missing = int(p.to.Size) - count
	} else {
		to = binary.AppendUvarint(to, uint64(count))
	}
	if missing < 0 {
		return to, fmt.Errorf("%w: %s has %d elements, and now holds %d", ErrDropped, p.path, count, p.to.Size)
	}
	for range count {
		key, value := p.from.takeElement(&r, 0)
		if p.key != nil {
			to, err = p.key.convert(to, key)
		}
		if err == nil {
			to, err = p.elem.convert(to, value)
		}
		if err != nil {
			return to, err
		}
		to = appendZeros(to, p.to.padding())
	}
	return appendZeros(to, missing*p.to.elem.least), nil
}

func appendZeros(to []byte, count int) []byte { return append(to, make([]byte, count)...) }
