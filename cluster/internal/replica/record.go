package replica

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/sightline/sightline/internal/codec"
)

// Record is all that goes with the authority over an entity, in handovers and checkpoints. It is stored as its ID in
// 8 bytes, and then its Parts and its Mail, each after its length.
type Record struct {
	ID uint64
	Parts
	// Mail says which letters the entity has had. It is not read here.
	Mail []byte
}

// ParseRecords refuses those that no worker could have written.
func (f *Format) ParseRecords(data []byte) (records []Record, err error) {
	r := codec.Reader{Rest: data}
	for len(r.Rest) > 0 && err == nil {
		record := readRecord(&r)
		record.Parts, err = f.parseParts(record.Parts, withAuthority)
		if record.ID == 0 {
			r.Fail("an entity has no id")
		}
		records = append(records, record)
	}
	return records, cmp.Or(r.Err, err)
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
