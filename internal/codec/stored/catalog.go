// Package stored lets data outlive the types that wrote it. A file or a log starts with a [Catalog], which describes each
// type once, and its values follow as the exact bytes of package codec. A later program matches that catalog with its own
// types, and gets a [Conversion] for each, from those bytes to its own. An entity is 8 bytes that pass through unchanged.
package stored

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"

	"github.com/sightline/sightline/internal/codec"
)

// A Type is one that this program stores.
type Type struct {
	// Package counts only where two types share a name.
	Name, Package string
	// Codec is nil for bytes that only their writer can read, which are never converted.
	Codec *codec.Exact
	History
}

// NewType compiles a type. local is as for [codec.NewStored].
func NewType(typ reflect.Type, history History, local ...reflect.Type) *Type {
	return &Type{Name: codec.NameOf(typ), Package: typ.PkgPath(), Codec: codec.NewStored(typ, local...), History: history}
}

// An Entry is a type as it was when the data was written. It is stored, so it may not change.
type Entry struct {
	Name, Package string
	Version       uint32
	Description   codec.Description
}

// A Catalog is all the types of a writer, also those of which it wrote no value. Data names a type by its place here.
type Catalog []Entry

// NewCatalog describes some types, in their order. It refuses renames and migrations that could not be followed.
func NewCatalog(types []*Type) (Catalog, error) {
	catalog := make(Catalog, len(types))
	var errs []error
	for i, t := range types {
		catalog[i] = Entry{t.Name, t.Package, t.version(), t.describe()}
		errs = append(errs, t.check(t.Name), checkFieldRenames(t.Name, catalog[i].Description))
		if slices.ContainsFunc(types[:i], func(other *Type) bool { return other.Name == t.Name && other.Package == t.Package }) {
			errs = append(errs, fmt.Errorf("two types are called %s, and stored data could not tell them apart", t.Name))
		}
		for _, other := range types {
			if slices.Contains(t.Formerly, other.Name) && len(other.Formerly) > 0 {
				errs = append(errs, fmt.Errorf("%s was formerly %s, which is itself a new name: stored data could mean either", t.Name, other.Name))
			}
		}
	}
	return catalog, errors.Join(errs...)
}

func (t *Type) describe() codec.Description {
	if t.Codec == nil {
		return nil
	}
	return t.Codec.Describe()
}

// MaxTypes is the most entries in a catalog that is read.
const MaxTypes = 8192

// Match returns a conversion for each entry. One that cannot be made has an Err, which matters only if there are values
// of that entry.
func (c Catalog) Match(types []*Type) []*Conversion {
	targets := slices.Repeat([]int{Unknown}, len(c))
	taken := make([]bool, len(types))
	pair := func(matches func(e *Entry, t *Type) bool) {
		for i, t := range types {
			if taken[i] {
				continue
			}
			entry := only(len(c), func(j int) bool { return targets[j] == Unknown && matches(&c[j], t) })
			if entry != Unknown && only(len(types), func(j int) bool { return !taken[j] && matches(&c[entry], types[j]) }) == i {
				targets[entry], taken[i] = i, true
			}
		}
	}
	// A renamed type chooses first, since a new type may have taken its old name.
	pair(func(e *Entry, t *Type) bool { return len(t.Formerly) > 0 && e.Name == t.Name && e.Package == t.Package })
	pair(func(e *Entry, t *Type) bool { return len(t.Formerly) > 0 && e.Name == t.Name })
	pair(func(e *Entry, t *Type) bool { return e.IsAmong(t.Formerly) })
	pair(func(e *Entry, t *Type) bool { return e.Name == t.Name && e.Package == t.Package })
	pair(func(e *Entry, t *Type) bool { return e.Name == t.Name && path.Base(e.Package) == path.Base(t.Package) })
	pair(func(e *Entry, t *Type) bool { return e.Name == t.Name })

	conversions := make([]*Conversion, len(c))
	for i, target := range targets {
		conversions[i] = &Conversion{Entry: &c[i], Target: target}
		if target == Unknown {
			conversions[i].Err = fmt.Errorf("%w: the type %s is no longer in the schema", ErrDropped, c[i].Name)
		} else {
			conversions[i].Err = conversions[i].compile(types[target])
		}
	}
	return conversions
}

// IsAmong reports whether one of the names is the entry's, alone or after its package's, as in "items.Sword".
func (e *Entry) IsAmong(names []string) bool {
	return len(names) > 0 && (slices.Contains(names, e.Name) || slices.Contains(names, path.Base(e.Package)+"."+e.Name))
}

// only returns the one index that matches, or Unknown if there are none or several.
func only(count int, matches func(int) bool) int {
	found := Unknown
	for i := range count {
		if !matches(i) {
			continue
		}
		if found != Unknown {
			return Unknown
		}
		found = i
	}
	return found
}
