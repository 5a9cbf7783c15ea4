package replica

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/sightline/sightline/internal/codec"
)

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
