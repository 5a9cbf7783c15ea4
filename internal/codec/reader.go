package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// ErrMalformed is wrapped by every error in reading.
var ErrMalformed = errors.New("the bytes are malformed")

// Reader takes numbers and runs off the front of some bytes. After its first error it reads only zeros.
type Reader struct {
	Rest []byte
	Err  error
}

// Fail records a fault, unless there was one before.
func (r *Reader) Fail(why string) {
	r.Rest = nil
	if r.Err == nil {
		r.Err = fmt.Errorf("%w: %s", ErrMalformed, why)
	}
}

// Finish returns the first fault, which may be that bytes are left.
func (r *Reader) Finish() error {
	if len(r.Rest) > 0 {
		r.Fail(fmt.Sprint(len(r.Rest), " bytes follow the value"))
	}
	return r.Err
}

// Take returns the next bytes without copying them, or nil if there are fewer.
func (r *Reader) Take(size uint64) []byte {
	if size > uint64(len(r.Rest)) {
		r.Fail("they are cut short")
		return nil
	}
	taken := r.Rest[:size:size]
	r.Rest = r.Rest[size:]
	return taken
}

// Uvarint reads what binary.AppendUvarint wrote.
func (r *Reader) Uvarint() uint64 {
	value, used := binary.Uvarint(r.Rest)
	if used <= 0 {
		r.Fail("a number is cut short or too long")
		return 0
	}
	r.Rest = r.Rest[used:]
	return value
}

// Uint64 reads eight bytes.
func (r *Reader) Uint64() uint64 {
	if taken := r.Take(8); taken != nil {
		return binary.LittleEndian.Uint64(taken)
	}
	return 0
}

// Blob reads what AppendBlob wrote, without copying it.
func (r *Reader) Blob() []byte { return r.Take(r.Uvarint()) }

// AppendBlob appends data and its length.
func AppendBlob(to, data []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(data))), data...)
}
