package main

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/sightline/sightline/internal/codec"
)

// More of the binary format of WebAssembly.
const (
	opBlock, opIf          = 0x02, 0x04
	opBr, opBrIf           = 0x0c, 0x0d
	opBrTable, opReturn    = 0x0e, 0x0f
	opCall, opCallIndirect = 0x10, 0x11
	opLocalGet, opLastGet  = 0x20, 0x24
	opLoad, opLastStore    = 0x28, 0x3e
	opMemoryGrow           = 0x40
	opI64Const             = 0x42
	opF32Const, opF64Const = 0x43, 0x44
	opLastNumeric          = 0xc4
	opPrefix               = 0xfc
	noResult               = 0x40
)

// inlineReturns rewrites each function of a code section.
func inlineReturns(section []byte) ([]byte, error) {
	r := &codec.Reader{Rest: section}
	count := r.Uvarint()
	rewritten := binary.AppendUvarint(nil, count)
	for ; count > 0 && r.Err == nil; count-- {
		rewritten = codec.AppendBlob(rewritten, inlineReturnsOf(r.Blob()))
	}
	return rewritten, r.Err
}

// inlineReturnsOf takes a function that ends by leaving a block and returning 1, as Go's do when they switch
// goroutines. It replaces each conditional branch out of that block with a return. There is one after nearly every
// call, and each has another depth, whereas the returns are all alike and compress to almost nothing.
// A function of any other form stays as it is.
func inlineReturnsOf(function []byte) []byte {
	ending := []byte{opEnd, opI32Const, 1, opEnd}
	r := &codec.Reader{Rest: function}
	for locals := r.Uvarint(); locals > 0 && r.Err == nil; locals-- {
		r.Uvarint()
		r.Uvarint()
	}
	rewritten, depth := bytes.Clone(function[:len(function)-len(r.Rest)]), uint64(0)
	for len(r.Rest) > 0 {
		start := r.Rest
		op, operand, known := readInstruction(r)
		switch {
		case !known || r.Err != nil:
			return function
		case op == opBrIf && operand+1 == depth:
			rewritten = append(rewritten, opIf, noResult, opI32Const, 1, opReturn, opEnd)
			continue
		case op >= opBlock && op <= opIf:
			if depth == 0 && op != opBlock {
				return function
			}
			depth++
		case op == opEnd && depth <= 1:
			if !bytes.Equal(start, ending) {
				return function
			}
			return append(rewritten, ending...)
		case op == opEnd:
			depth--
		}
		rewritten = append(rewritten, start[:len(start)-len(r.Rest)]...)
	}
	return function
}

// readInstruction knows those that Go's compiler writes. It returns the first operand, if that is an index.
func readInstruction(r *codec.Reader) (op byte, operand uint64, known bool) {
	op, r.Rest = r.Rest[0], r.Rest[1:]
	switch {
	case op >= opBlock && op <= opIf, op == opBr, op == opBrIf, op == opCall, op >= opLocalGet && op <= opLastGet,
		op > opLastStore && op <= opMemoryGrow:
		operand = r.Uvarint()
	case op == opCallIndirect, op >= opLoad && op <= opLastStore:
		r.Uvarint()
		r.Uvarint()
	case op == opBrTable:
		for labels := r.Uvarint() + 1; labels > 0 && r.Err == nil; labels-- {
			r.Uvarint()
		}
	case op == opI32Const, op == opI64Const: // signed, and so it may not read as an unsigned number
		r.Take(uint64(1 + slices.IndexFunc(r.Rest, func(b byte) bool { return b < 0x80 })))
	case op == opF32Const:
		r.Take(4)
	case op == opF64Const:
		r.Take(8)
	case op == opPrefix:
		const lastSaturating = 7 // the others are in a few functions of the runtime
		return op, 0, r.Uvarint() <= lastSaturating
	default:
		const nop, orElse, drop, choose = 0x01, 0x05, 0x1a, 0x1b
		return op, 0, op <= nop || op == orElse || op == opEnd || op == opReturn || op == drop || op == choose || op > opF64Const && op <= opLastNumeric
	}
	return op, operand, true
}
