package main

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/sightline/sightline/internal/codec"
)

// From the binary format of WebAssembly.
const (
	wasmHeaderSize = 8
	codeSection    = 10
	dataSection    = 11
	opI32Const     = 0x41
	opEnd          = 0x0b
)

var errUnknownModule = errors.New("go build wrote a WebAssembly module of a form that this command does not know")

// shrink rewrites a module so that it does the same, and compresses better.
func shrink(module []byte) ([]byte, error) {
	if len(module) < wasmHeaderSize {
		return nil, errUnknownModule
	}
	shrunk := slices.Clone(module[:wasmHeaderSize])
	for r := (&codec.Reader{Rest: module[wasmHeaderSize:]}); len(r.Rest) > 0; {
		id, section := r.Uvarint(), r.Blob()
		var err error
		switch id {
		case codeSection:
			section, err = inlineReturns(section)
		case dataSection:
			section, err = joinSegments(section)
		}
		if r.Err != nil || err != nil {
			return nil, errUnknownModule
		}
		shrunk = codec.AppendBlob(binary.AppendUvarint(shrunk, id), section)
	}
	return shrunk, nil
}

// joinSegments rewrites a module's data as one segment, which fills memory with the same bytes. Go's linker leaves out
// each run of zeros, and the addresses of the tens of thousands of pieces compress far worse than the zeros do.
func joinSegments(section []byte) ([]byte, error) {
	var memory []byte
	r := &codec.Reader{Rest: section}
	for range r.Uvarint() {
		// An address is a signed number, which reads as an unsigned one while it is positive.
		index, op, address, end, data := r.Uvarint(), r.Uvarint(), r.Uvarint(), r.Uvarint(), r.Blob()
		if r.Err != nil || index != 0 || op != opI32Const || end != opEnd || address >= 1<<30 {
			return nil, errUnknownModule
		}
		memory = append(memory, make([]byte, max(0, int(address)+len(data)-len(memory)))...) // they come in no order
		copy(memory[address:], data)
	}
	return codec.AppendBlob([]byte{1, 0, opI32Const, 0, opEnd}, memory), nil // one segment, in memory 0, at address 0
}
