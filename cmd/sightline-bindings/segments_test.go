package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSegmentsAreJoinedWithZerosBetween(t *testing.T) {
	const before, after = "\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x01", "\x00\x02\x01x" // a memory, and a custom section
	const module = before + "\x0b\x0e\x02" + "\x00\x41\x05\x0b\x01c" + "\x00\x41\x01\x0b\x02ab" + after
	joined, err := shrink([]byte(module))
	require.NoError(t, err)
	assert.Equal(t, before+"\x0b\x0c\x01"+"\x00\x41\x00\x0b\x06\x00ab\x00\x00c"+after, string(joined))

	for _, bad := range []string{"", module[:len(module)-6], before + "\x0b\x04\x01\x01\x01a"} {
		_, err := shrink([]byte(bad))
		assert.ErrorIs(t, err, errUnknownModule)
	}
}

func TestOnlyBranchesToTheLastReturnBecomeReturns(t *testing.T) {
	// There is one local. A constant has the bytes of a branch in it, and the first branch leaves only the inner block.
	const start = "\x01\x01\x7f" + "\x02\x40" + "\x02\x40" + "\x43\x0d\x01\x0d\x01\x1a" + "\x20\x00\x0d\x00" + "\x10\x07"
	const branch, returns, end = "\x0d\x01", "\x04\x40\x41\x01\x0f\x0b", "\x0b" + "\x0b\x41\x01\x0b"
	assert.Equal(t, start+returns+end, string(inlineReturnsOf([]byte(start+branch+end))))

	for name, function := range map[string]string{
		"it returns 2":           start + branch + "\x0b\x0b\x41\x02\x0b",
		"a block follows":        start + branch + "\x0b\x0b\x02\x40\x0b\x41\x01\x0b",
		"the outermost loops":    "\x00\x03\x40\x20\x00\x0d\x00\x0b\x41\x01\x0b",
		"an unknown instruction": start + branch + "\xfd\x00" + end,
		"it is cut short":        start + branch + "\x44\x00",
	} {
		assert.Equal(t, function, string(inlineReturnsOf([]byte(function))), name)
	}
}
