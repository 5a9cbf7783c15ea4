package input

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// The limits on inputs.
const (
	// MaxInputSize is the most bytes in one input, once encoded.
	MaxInputSize = 512
	// MaxLead is how many ticks before its own an input may reach the server.
	MaxLead = 128

	// MaxBatchSize is the most bytes of inputs in one batch.
	MaxBatchSize = 900
	// MaxBatchesPerTick bounds one tick's inputs.
	MaxBatchesPerTick = 4
	// MaxBatchesPerReply bounds the work that one packet can cause.
	MaxBatchesPerReply = 64
	// MaxOrdinal leaves room in a key for all of a batch's inputs.
	MaxOrdinal = 1<<keyOrdinalBits - MaxBatchSize
	// unseenBits hold a batch's Unseen, which shares a number of its row with the age of its ids.
	unseenBits, ageBits = 5, 11
)

// A Batch is a client's inputs for one tick, or as many of them as fit in a packet.
type Batch struct {
	Sequence uint64 // counts a client's batches from 1, so that the server can tell that one is missing
	Tick     uint64
	Ordinal  int    // of its first input within the tick
	SeenAt   uint64 // the frame whose ids it uses
	// Lag is how far behind tick the player was looking, in frame.ViewSteps, which seldom changes. It is 0 for SeenAt.
	Lag uint16
	// Unseen is how many of the ticks up to SeenAt brought updates after that view was drawn.
	Unseen uint8
	Data   []byte
}

// ViewTick is the moment of the world that the player was looking at.
func (b *Batch) ViewTick() float64 {
	if b.Lag == 0 {
		return float64(b.SeenAt)
	}
	return min(float64(b.Tick)-float64(b.Lag)/frame.ViewSteps, float64(b.SeenAt))
}

// SetView says what the player was looking at: the frames up to drawnFrom, at a tick.
func (b *Batch) SetView(tick float64, drawnFrom uint64) {
	if tick < float64(b.SeenAt) {
		b.Lag = uint16(min((float64(b.Tick)-tick)*frame.ViewSteps, math.MaxUint16))
		b.Unseen = uint8(min(b.SeenAt-drawnFrom, 1<<unseenBits-1))
	}
}

// DrawnFrom is the newest frame that the player's view had.
func (b *Batch) DrawnFrom() uint64 { return b.SeenAt - min(b.SeenAt, uint64(b.Unseen)) }

// Origin is what the numbers of a reply's batches count from.
type Origin struct {
	// Finished is the last batch of which no copy can come in time.
	Finished, AckedTick uint64
	Stamp               uint16
}

// Write appends all but the acked tick, which the reply's header has.
func (o Origin) Write(w *wire.Writer) {
	w.Put(uint64(o.Stamp), StampBits)
	w.Uint(o.Finished)
}

// ReadOrigin reads what Origin.Write wrote.
func ReadOrigin(r *wire.Reader, ackedTick uint64) Origin {
	return Origin{Stamp: uint16(r.Bits(StampBits)), Finished: r.Uint(), AckedTick: ackedTick}
}

// batchHeaderMax is the most bytes that write adds to the data, for this library's client.
const batchHeaderMax = 30

func (b *Batch) write(w *wire.Writer, from Origin) {
	w.Uint(b.Sequence - from.Finished)
	w.Uint(b.Tick - from.AckedTick)
	w.Uint(uint64(b.Ordinal))
	w.Uint(from.AckedTick - b.SeenAt)
	w.Uint(uint64(b.Lag))
	if b.Lag != 0 {
		w.Put(uint64(b.Unseen), unseenBits)
	}
	w.Blob(b.Data)
}

// Read reads the head of a group.
func (b *Batch) Read(r *wire.Reader, from Origin) {
	b.Sequence, b.Tick = from.Finished+r.Uint(), from.AckedTick+r.Uint()
	b.Ordinal = r.Below(MaxOrdinal, "an input's place in its tick")
	b.SeenAt, b.Lag = from.AckedTick-r.Uint(), uint16(r.Below(1<<16, "an input's lag"))
	b.Unseen = 0
	if b.Lag != 0 {
		b.Unseen = uint8(r.Bits(unseenBits))
	}
	b.Data = r.AppendBlob(b.Data[:0])
	if len(b.Data) > MaxBatchSize {
		r.Fail(fmt.Errorf("a batch of inputs has %d bytes, past the limit of %d", len(b.Data), MaxBatchSize))
	}
}

// RowHeader is the bytes of a row before the batch's data.
const RowHeader = 10

// appendRow lays a batch out so that most of its bytes equal those of its neighbours.
func (b *Batch) appendRow(row []byte) []byte {
	age := uint16(b.Tick-b.SeenAt) | uint16(b.Unseen)<<ageBits
	for _, field := range [...]uint16{uint16(b.Tick - b.Sequence), age, b.Lag, uint16(b.Ordinal), uint16(len(b.Data))} {
		row = binary.LittleEndian.AppendUint16(row, field)
	}
	return append(row, b.Data...)
}

// ReadRow takes a row that may be padded, and whose tick is close to near. The batch then shares its bytes.
func (b *Batch) ReadRow(row []byte, sequence, near uint64) error {
	field := func(index int) uint64 { return uint64(binary.LittleEndian.Uint16(row[2*index:])) }
	if len(row) < RowHeader || field(3) >= MaxOrdinal || int(field(4)) > len(row)-RowHeader {
		return ErrBadBatch
	}
	tick := wire.Nearest(near, sequence+field(0), 16)
	*b = Batch{sequence, tick, int(field(3)), tick - field(1)%(1<<ageBits), uint16(field(2)), uint8(field(1) >> ageBits), row[RowHeader:][:field(4)]}
	return nil
}

// An entry is one input: a label that says its entity, its kind and whether it is a batch's last, and then its value.
// All but the last have the value's length between the two.
const lastEntry = 1

// AppendEntry adds an encoded input to a batch's data, as one that is not the last.
func AppendEntry(data []byte, s *schema.Schema, kind *schema.Message, id frame.NetID, value []byte) []byte {
	label := (uint64(id)*uint64(len(s.Inputs)) + uint64(kind.Index)) << 1
	return codec.AppendBlob(binary.AppendUvarint(data, label), value)
}

// CloseEntries rewrites the entry that starts at a place as the last.
func CloseEntries(data []byte, at int) []byte {
	_, label := binary.Uvarint(data[at:])
	_, length := binary.Uvarint(data[at+label:])
	data[at] |= lastEntry
	return append(data[:at+label], data[at+label+length:]...)
}

// ErrBadBatch is for bytes that no client of this library writes.
var ErrBadBatch = errors.New("a batch of inputs is malformed")

// Each visits a batch's inputs until visit fails.
func (b *Batch) Each(s *schema.Schema, visit func(ordinal int, kind *schema.Message, id frame.NetID, value []byte) error) error {
	kinds, r := uint64(len(s.Inputs)), codec.Reader{Rest: b.Data}
	for ordinal := b.Ordinal; len(r.Rest) > 0; ordinal++ {
		label := r.Uvarint()
		length := uint64(len(r.Rest))
		if label&lastEntry == 0 {
			length = r.Uvarint()
		}
		value := r.Take(length)
		if r.Err != nil || length > MaxInputSize || kinds == 0 {
			return ErrBadBatch
		}
		if err := visit(ordinal, s.Inputs[label>>1%kinds], frame.NetID(label>>1/kinds), value); err != nil {
			return err
		}
	}
	return nil
}
