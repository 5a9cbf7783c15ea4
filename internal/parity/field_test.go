package parity

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestScaledSumsAgreeWithGo(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for length := range 100 {
		from, got := make([]byte, length), make([]byte, length)
		_, _ = random.Read(from)
		_, _ = random.Read(got)
		want, factor := bytes.Clone(got), byte(random.Uint64())
		for i := range want {
			want[i] ^= multiply(factor, from[i])
		}
		assert.Equal(t, want, AddScaled(got, from, factor))
	}
}
