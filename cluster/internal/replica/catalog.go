package replica

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
)

// storedTypes describes the kinds of part, in their order, so that stored records outlive the types that wrote them.
func (ks *kinds) storedTypes() (types []*stored.Type) {
	for _, k := range ks.all {
		t := &stored.Type{Name: k.Name}
		if k.typ != nil {
			t.Package = k.typ.PkgPath()
		}
		if k.ownCodec() == nil {
			t.Codec = k.codec
		}
		types = append(types, t)
	}
	return types
}

// A Converter gives some encoded records this node's kinds of part.
type Converter func(records []byte) ([]byte, error)

// ConverterFrom returns nil for a catalog that is this node's. Any goroutine may call it.
func (x *Index) ConverterFrom(catalog []byte) (Converter, error) {
	if bytes.Equal(catalog, x.Catalog) {
		return nil, nil
	}
	theirs, err := stored.ParseCatalog(catalog)
	if err != nil {
		return nil, err
	}
	conversions := theirs.Match(x.storedTypes())
	return func(data []byte) (converted []byte, err error) {
		r := codec.Reader{Rest: data}
		for len(r.Rest) > 0 && err == nil {
			record := readRecord(&r)
			record.Parts, err = convertParts(record.Parts, conversions)
			converted = record.append(converted)
		}
		return converted, cmp.Or(r.Err, err)
	}, nil
}

func convertParts(data []byte, conversions []*stored.Conversion) (parts Parts, err error) {
	r := codec.Reader{Rest: data}
	for len(r.Rest) > 0 {
		kind, value := r.Uvarint(), r.Blob()
		if kind >= uint64(len(conversions)) {
			return nil, fmt.Errorf("%w: a part is of no kind in the catalog", codec.ErrMalformed)
		}
		value, err = conversions[kind].Convert(nil, value)
		if err != nil {
			return nil, err
		}
		parts.put(uint16(conversions[kind].Target), value)
	}
	return parts, r.Err
}

func readRecord(r *codec.Reader) Record {
	return Record{ID: r.Uint64(), Parts: r.Blob(), Mail: r.Blob()}
}

func (r Record) append(to []byte) []byte {
	return codec.AppendBlob(codec.AppendBlob(binary.LittleEndian.AppendUint64(to, r.ID), r.Parts), r.Mail)
}

// AppendRecords undoes ParseRecords. It sorts them by id.
func AppendRecords(to []byte, records iter.Seq[Record]) []byte {
	for _, record := range slices.SortedFunc(records, func(a, b Record) int { return cmp.Compare(a.ID, b.ID) }) {
		to = record.append(to)
	}
	return to
}
