package predict

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/replication"
)

// The limits on inputs.
const (
	// maxInputSize is the most bytes in one input, once encoded.
	maxInputSize = 512
	// MaxLead is how many ticks ahead of the server an input may be, and so how far a client predicts.
	MaxLead = 128

	maxBatchSize       = 900
	maxBatchesPerTick  = 4
	maxBatchesPerReply = 64
	// viewSteps is how finely a batch says where between two ticks its player was looking.
	viewSteps = 16
)

// A batch is a client's inputs for one tick, or as many of them as fit in a packet.
type batch struct {
	sequence uint64 // counts a client's batches from 1, so that the server can tell that one is missing
	tick     uint64
	ordinal  int    // of its first input within the tick
	seenAt   uint64 // the frame whose ids it uses
	delay    uint64 // how far behind that frame the player was looking, in viewSteps
	data     []byte
}

// write follows newer, the batch before it in the same reply. If there is none, it counts from the sequence finished.
func (b *batch) write(w *wire.Writer, newer *batch, finished uint64) {
	if newer == nil {
		w.Uint(b.sequence - finished)
		w.Uint(b.tick)
	} else {
		w.Uint(newer.tick - b.tick)
	}
	w.Uint(uint64(b.ordinal))
	w.Uint(b.tick - b.seenAt)
	w.Uint(b.delay)
	w.Blob(b.data)
}

// read overwrites the batch before it in the same reply, unless it is the first.
func (b *batch) read(r *wire.Reader, first bool, finished uint64) {
	if first {
		b.sequence = finished + r.Uint()
		b.tick = r.Uint()
	} else {
		b.sequence, b.tick = b.sequence-1, b.tick-r.Uint()
	}
	b.ordinal = r.Below(1<<keyOrdinalBits-maxBatchSize, "an input's place in its tick")
	b.seenAt, b.delay = b.tick-r.Uint(), r.Uint()
	if b.data = r.AppendBlob(b.data[:0]); len(b.data) > maxBatchSize {
		r.Fail(fmt.Errorf("a batch of inputs has %d bytes, past the limit of %d", len(b.data), maxBatchSize))
	}
}

// batchHeaderMax is the most bytes that write adds to the data.
const batchHeaderMax = 40

func (b *batch) viewTick() float64 { return float64(b.seenAt) - float64(b.delay)/viewSteps }

func appendEntry(data []byte, kind *schema.Message, id replication.NetID, value []byte) []byte {
	data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(kind.Index)), uint64(id))
	return append(binary.AppendUvarint(data, uint64(len(value))), value...)
}

var errBadBatch = errors.New("a batch of inputs is malformed")

// each visits a batch's inputs until visit fails.
func (b *batch) each(s *schema.Schema, visit func(ordinal int, kind *schema.Message, id replication.NetID, value []byte) error) error {
	for data, ordinal := b.data, b.ordinal; len(data) > 0; ordinal++ {
		var numbers [3]uint64
		for i := range numbers {
			number, used := binary.Uvarint(data)
			if used <= 0 {
				return errBadBatch
			}
			numbers[i], data = number, data[used:]
		}
		kind, id, length := numbers[0], numbers[1], numbers[2]
		if kind >= uint64(len(s.Inputs)) || length > uint64(min(len(data), maxInputSize)) {
			return errBadBatch
		}
		if err := visit(ordinal, s.Inputs[kind], replication.NetID(id), data[:length]); err != nil {
			return err
		}
		data = data[length:]
	}
	return nil
}
