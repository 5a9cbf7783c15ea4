package compat

import (
	"fmt"
	"slices"

	"github.com/sightline/sightline/internal/codec"
)

// A Conversion rewrites an encoded value for a build whose type has other fields. It never decodes a number, so all that
// both builds have stays exact. A nil one changes nothing.
type Conversion struct {
	from, to []codec.SentShape
	// sources has, for each pair of structs and each field of the second, the index of that field in the first, or -1.
	sources map[pair][]int
}

// A pair is the places of a shape in from, and of the one that it becomes.
type pair struct{ from, to uint32 }

// A rule says what becomes of a field that only one side has.
type rule struct {
	// drops passes over a field of the source. fills gives one of the target its default or zero value, and
	// needsDefaults does so only if it has declared a default.
	drops, fills, needsDefaults bool
}

// maxNesting counts structs and arrays too, which the codec's limit does not.
const maxNesting = 8 * codec.MaxDepth

func newConversion(name string, from, to []codec.SentShape, r rule) (*Conversion, error) {
	if !isWhole(from) || !isWhole(to) {
		return nil, errMalformed
	}
	m := shapeMatcher{&Conversion{from, to, map[pair][]int{}}, map[visit]bool{}}
	return m.Conversion, m.match(name, pair{}, r, 0)
}

// isWhole reports that every place which a shape names is in the list.
func isWhole(shapes []codec.SentShape) bool {
	count := uint32(len(shapes))
	return count > 0 && !slices.ContainsFunc(shapes, func(s codec.SentShape) bool {
		return s.Key >= count || s.Elem >= count || slices.ContainsFunc(s.Fields, func(f codec.SentField) bool { return f.Shape >= count })
	})
}

type shapeMatcher struct {
	*Conversion
	visited map[visit]bool
}

type visit struct {
	pair
	rule
}

func (m shapeMatcher) match(path string, p pair, r rule, depth int) error {
	from, to := &m.from[p.from], &m.to[p.to]
	switch {
	case m.visited[visit{p, r}]:
		return nil
	case depth > maxNesting:
		return errMalformed
	case from.Form != to.Form || from.Meaning != to.Meaning || from.Length != to.Length || from.Bytes != to.Bytes || from.Varints != to.Varints:
		return errChanged(path)
	}
	m.visited[visit{p, r}] = true
	switch from.Form {
	case codec.StructForm:
		return m.matchFields(path, p, r, depth)
	case codec.MapForm:
		// Two keys that lost a field could become one.
		if err := m.match(path+"[key]", pair{from.Key, to.Key}, rule{}, depth+1); err != nil {
			return err
		}
		fallthrough
	case codec.ArrayForm, codec.SliceForm, codec.PointerForm:
		return m.match(path+"[]", pair{from.Elem, to.Elem}, r, depth+1)
	}
	return nil
}

func (m shapeMatcher) matchFields(path string, p pair, r rule, depth int) error {
	from, to := m.from[p.from].Fields, m.to[p.to].Fields
	sources := make([]int, len(to))
	for i, field := range to {
		at, name := indexOf(from, field.Name), path+"."+field.Name
		sources[i] = at
		var err error
		switch {
		case at >= 0:
			err = m.match(name, pair{from[at].Shape, field.Shape}, r, depth+1)
		case r.needsDefaults && !field.Declared:
			err = fmt.Errorf("the client lacks field %.200s, for which the server declares no default", name)
		case !r.needsDefaults && !r.fills:
			err = errOneSided(name, r)
		}
		if err != nil {
			return err
		}
	}
	for _, field := range from {
		if !r.drops && indexOf(to, field.Name) < 0 {
			return errOneSided(path+"."+field.Name, r)
		}
	}
	m.sources[p] = sources
	return nil
}

func errOneSided(field string, r rule) error {
	if r == (rule{}) {
		return fmt.Errorf("only one side has field %.200s, which is in a map's key", field)
	}
	return errLacking(field)
}

func indexOf(fields []codec.SentField, name string) int {
	return slices.IndexFunc(fields, func(f codec.SentField) bool { return f.Name == name })
}
