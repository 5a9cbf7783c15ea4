package message

import (
	"encoding/binary"
	"errors"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/wire"
)

// Commands are a stream of bytes. Each has its length, its kind, the tick by which its sender had all the entities that
// it names, and its value. Every reply repeats the stream from the first byte not acked, as far as there is room.

// The limits on commands.
const (
	// MaxCommandSize is the most bytes in one command, once encoded.
	MaxCommandSize = 16 << 10
	// MaxUnackedBytes bounds the commands that a client keeps for a server that is not acking them.
	MaxUnackedBytes = 256 << 10
	// CommandBurst is how many are handled at once, and how many a client may have unacked.
	CommandBurst = 2000
	// MaxLastCommands is the most bytes of commands that a client may have left to send when its session ends.
	MaxLastCommands = MaxUnackedBytes + MaxCommandSize
	// CommandHeaderMax is the most bytes that a command has beside its value.
	CommandHeaderMax = 3 * binary.MaxVarintLen64
)

// Progress is a place between two commands of a stream. The count means the same in any build, though the bytes do not.
type Progress struct{ Bytes, Commands uint64 }

// ErrBacklog is for a message that must wait, because too many before it have not been acked.
var ErrBacklog = errors.New("too many messages wait for an ack")

// AppendCommandHeader starts a command's body, which its value then follows.
func AppendCommandHeader(body []byte, kind int, namedAt uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(body, uint64(kind)), namedAt)
}

// CutCommandHeader parts a command's body. It reports false if that is malformed.
func CutCommandHeader(body []byte) (kind, namedAt uint64, value []byte, ok bool) {
	r := codec.Reader{Rest: body}
	kind, namedAt = r.Uvarint(), r.Uvarint()
	return kind, namedAt, r.Rest, r.Err == nil
}

// WriteChunk appends a part of the stream of commands, which may be empty, with its place in that stream.
func WriteChunk(w *wire.Writer, from uint64, chunk []byte) {
	if w.Flag(len(chunk) > 0) {
		w.Uint(from)
		w.Blob(chunk)
	}
}

// ReadChunk reads what WriteChunk wrote, and appends the bytes to buffer.
func ReadChunk(r *wire.Reader, buffer []byte) (from uint64, chunk []byte, present bool) {
	if !r.Flag() {
		return 0, buffer, false
	}
	from = r.Uint()
	return from, r.AppendBlob(buffer), true
}

// WriteAck appends, if present is set, how many events or how many bytes of commands have been received.
func WriteAck(w *wire.Writer, count uint64, present bool) {
	if w.Flag(present) {
		w.Uint(count)
	}
}

// ReadAck reads what WriteAck wrote.
func ReadAck(r *wire.Reader) (count uint64, present bool) {
	if !r.Flag() {
		return 0, false
	}
	return r.Uint(), true
}
