package replica

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
)

// Foreign reads what a running node of another build sends. One of the two builds only adds to the other.
type Foreign struct {
	*Converter
	// mirrored are beside their types.
	mirrored []*stored.Conversion
}

// NewForeign takes the other build's Catalog and Mirrored.
func (format *Format) NewForeign(catalog []byte, mirrored stored.Catalog) (*Foreign, error) {
	c, err := format.parseCatalog(catalog)
	if err != nil || len(mirrored) != len(c.types) {
		return nil, cmp.Or(err, codec.ErrMalformed)
	}
	c.prefabs = nil // one list begins with the other
	return &Foreign{c, mirrored.Match(format.described.mirrored)}, nil
}

// CheckAdds names a type of the other build that this one lacks, or has changed in any way but by adding fields.
func (f *Foreign) CheckAdds() error {
	for _, v := range slices.Concat(f.types, f.tells) {
		if v.Target == stored.Unknown {
			return fmt.Errorf("this node lacks the type %.100s", v.Entry.Name)
		} else if !v.OnlyAdds {
			return fmt.Errorf("%.100s has changed in other ways than by new fields", v.Entry.Name)
		}
	}
	return nil
}

// addMirrored gives a gateway as much of a part as its build knows. Nothing is stored from a gateway's copy.
func (f *Foreign) addMirrored(parts *Parts, kind storedKind, data []byte) (err error) {
	if kind.Role == ownRole {
		return codec.ErrMalformed
	}
	v, roles := valueConverter{Conversion: f.mirrored[kind.Type]}, []role{twinRole, kind.Role, componentRole, valueRole, inputRole}
	if kind.Role == membersRole {
		roles = []role{membersRole}
	}
	for _, r := range roles {
		target := f.ourKind(v, r)
		if target < 0 || f.format.all[target].goes&toGateways == 0 {
			continue
		}
		if r != membersRole {
			data, err = v.Narrow(nil, data)
		}
		parts.put(uint16(target), data)
		break
	}
	return err
}
