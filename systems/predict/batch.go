package predict

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// The limits on inputs.
const (
	// maxInputSize is the most bytes in one input, once encoded.
	maxInputSize = 512
	// MaxLead is how many ticks before its own an input may reach the server.
	MaxLead = 128

	maxBatchSize       = 900
	maxBatchesPerTick  = 4
	maxBatchesPerReply = 64
	// maxOrdinal leaves room in a key for all of a batch's inputs.
	maxOrdinal = 1<<keyOrdinalBits - maxBatchSize
	// viewSteps is how finely a batch says where between two ticks its player was looking.
	viewSteps = 16
)

// A batch is a client's inputs for one tick, or as many of them as fit in a packet.
type batch struct {
	sequence uint64 // counts a client's batches from 1, so that the server can tell that one is missing
	tick     uint64
	ordinal  int    // of its first input within the tick
	seenAt   uint64 // the frame whose ids it uses
	// lag is how far behind tick the player was looking, in viewSteps, which seldom changes. It is 0 for seenAt.
	lag  uint16
	data []byte
}

func (b *batch) viewTick() float64 {
	if b.lag == 0 {
		return float64(b.seenAt)
	}
	return min(float64(b.tick)-float64(b.lag)/viewSteps, float64(b.seenAt))
}

// origin is what the numbers of a reply's batches count from.
type origin struct {
	// finished is the last batch of which no copy can come in time.
	finished, ackedTick uint64
	stamp               uint16
}

// batchHeaderMax is the most bytes that write adds to the data, for this library's client.
const batchHeaderMax = 30

func (b *batch) write(w *wire.Writer, from origin) {
	w.Uint(b.sequence - from.finished)
	w.Uint(b.tick - from.ackedTick)
	w.Uint(uint64(b.ordinal))
	w.Uint(from.ackedTick - b.seenAt)
	w.Uint(uint64(b.lag))
	w.Blob(b.data)
}

func (b *batch) read(r *wire.Reader, from origin) {
	b.sequence, b.tick = from.finished+r.Uint(), from.ackedTick+r.Uint()
	b.ordinal = r.Below(maxOrdinal, "an input's place in its tick")
	b.seenAt, b.lag = from.ackedTick-r.Uint(), uint16(r.Below(1<<16, "an input's lag"))
	b.data = r.AppendBlob(b.data[:0])
	if len(b.data) > maxBatchSize {
		r.Fail(fmt.Errorf("a batch of inputs has %d bytes, past the limit of %d", len(b.data), maxBatchSize))
	}
}

// rowHeader is the bytes of a row before the batch's data.
const rowHeader = 10

// appendRow lays a batch out so that most of its bytes equal those of its neighbours.
func (b *batch) appendRow(row []byte) []byte {
	for _, field := range [...]uint16{uint16(b.tick - b.sequence), uint16(b.tick - b.seenAt), b.lag, uint16(b.ordinal), uint16(len(b.data))} {
		row = binary.LittleEndian.AppendUint16(row, field)
	}
	return append(row, b.data...)
}

// readRow takes a row that may be padded, and whose tick is close to near. The batch then shares its bytes.
func (b *batch) readRow(row []byte, sequence, near uint64) error {
	field := func(index int) uint64 { return uint64(binary.LittleEndian.Uint16(row[2*index:])) }
	if len(row) < rowHeader || field(3) >= maxOrdinal || int(field(4)) > len(row)-rowHeader {
		return errBadBatch
	}
	tick := wire.Nearest(near, sequence+field(0), 16)
	*b = batch{sequence, tick, int(field(3)), tick - field(1), uint16(field(2)), row[rowHeader:][:field(4)]}
	return nil
}

// An entry is one input: a label that says its entity, its kind and whether it is a batch's last, and then its value.
// All but the last have the value's length between the two.
type entry struct {
	label uint64
	value []byte
}

const lastEntry = 1

func newEntry(s *schema.Schema, kind *schema.Message, id frame.NetID, value []byte) entry {
	return entry{(uint64(id)*uint64(len(s.Inputs)) + uint64(kind.Index)) << 1, value}
}

func (e entry) append(data []byte) []byte {
	return append(binary.AppendUvarint(binary.AppendUvarint(data, e.label), uint64(len(e.value))), e.value...)
}

// closeEntries rewrites the entry that starts at a place as the last.
func closeEntries(data []byte, at int) []byte {
	_, label := binary.Uvarint(data[at:])
	_, length := binary.Uvarint(data[at+label:])
	data[at] |= lastEntry
	return append(data[:at+label], data[at+label+length:]...)
}

func cutEntry(data []byte) (e entry, rest []byte, valid bool) {
	label, used := binary.Uvarint(data)
	if used <= 0 {
		return e, nil, false
	}
	data = data[used:]
	length := uint64(len(data))
	if label&lastEntry == 0 {
		length, used = binary.Uvarint(data)
		if used <= 0 {
			return e, nil, false
		}
		data = data[used:]
	}
	if length > uint64(min(len(data), maxInputSize)) {
		return e, nil, false
	}
	return entry{label, data[:length]}, data[length:], true
}

var errBadBatch = errors.New("a batch of inputs is malformed")

// each visits a batch's inputs until visit fails.
func (b *batch) each(s *schema.Schema, visit func(ordinal int, kind *schema.Message, id frame.NetID, value []byte) error) error {
	kinds := uint64(len(s.Inputs))
	for data, ordinal := b.data, b.ordinal; len(data) > 0; ordinal++ {
		e, rest, valid := cutEntry(data)
		if !valid || kinds == 0 {
			return errBadBatch
		}
		if err := visit(ordinal, s.Inputs[e.label>>1%kinds], frame.NetID(e.label>>1/kinds), e.value); err != nil {
			return err
		}
		data = rest
	}
	return nil
}
