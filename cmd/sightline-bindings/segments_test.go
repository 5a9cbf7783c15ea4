package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSegmentsAreJoinedWithZerosBetween(t *testing.T) {
	const before, after = "\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x01", "\x00\x02\x01x" // a memory, and a custom section
	const module = before + "\x0b\x0e\x02" + "\x00\x41\x05\x0b\x01c" + "\x00\x41\x01\x0b\x02ab" + after
	joined, err := joinSegments([]byte(module))
	require.NoError(t, err)
	assert.Equal(t, before+"\x0b\x0c\x01"+"\x00\x41\x00\x0b\x06\x00ab\x00\x00c"+after, string(joined))

	for _, bad := range []string{"", module[:len(module)-6], before + "\x0b\x04\x01\x01\x01a"} {
		_, err := joinSegments([]byte(bad))
		assert.ErrorIs(t, err, errUnknownModule)
	}
}
