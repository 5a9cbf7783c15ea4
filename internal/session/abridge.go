package session

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/sightline/sightline/internal/schema"
)

const (
	// namedBytes is how much of a hello goes to entries that have their names. It holds several hundred.
	namedBytes = 16 << 10
	// entriesPerDigest is how many of the later entries share one checksum.
	entriesPerDigest = 64
)

// abridge lets any schema fit in a hello. Past the first entries, each run of them becomes one that has no name.
func abridge(entries []schema.Entry) (short []schema.Entry, named int) {
	const overhead = 6
	for size := 0; named < len(entries); named++ {
		size += len(entries[named].Name) + overhead
		if size > namedBytes {
			break
		}
	}
	short = slices.Clip(entries[:named])
	for run := range slices.Chunk(entries[named:], entriesPerDigest) {
		var text []byte
		for _, entry := range run {
			text = binary.LittleEndian.AppendUint32(append(append(text, entry.Name...), 0), entry.Checksum)
		}
		short = append(short, schema.Entry{Checksum: crc32.ChecksumIEEE(text)})
	}
	return short, named
}

// Schema is a server's, ready to be compared with those in hellos.
type Schema struct {
	entries, short []schema.Entry
	named          int
}

// NewSchema takes a schema's description.
func NewSchema(entries []schema.Entry) Schema {
	short, named := abridge(entries)
	return Schema{entries, short, named}
}

// Compare names the first thing that a client does not agree on, as closely as its hello allows.
func (s Schema) Compare(client []schema.Entry) error {
	if slices.Equal(s.short, client) {
		return nil
	}
	if s.named == len(s.entries) && !slices.ContainsFunc(client, func(e schema.Entry) bool { return e.Name == "" }) {
		return CompareSchemas(s.entries, client)
	}
	at := 0
	for at < min(len(s.short), len(client)) && s.short[at] == client[at] {
		at++
	}
	switch {
	case at == len(s.short):
		return fmt.Errorf("the client registers more after %s", s.entries[len(s.entries)-1].Name)
	case at < s.named:
		return fmt.Errorf("the client's schema differs from the server's at %s", s.entries[at].Name)
	}
	return fmt.Errorf("the client's schema differs from the server's among the %d entries from %s on",
		entriesPerDigest, s.entries[s.named+(at-s.named)*entriesPerDigest].Name)
}
