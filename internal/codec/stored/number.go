package stored

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"

	"github.com/sightline/sightline/internal/codec"
)

// convertNumber changes a number's type if its value stays exactly the same.
func (p *plan) convertNumber(to, data []byte) ([]byte, error) {
	if p.from.Form == p.to.Form && p.from.Size == p.to.Size {
		return append(to, data...), nil
	}
	var padded [8]byte
	copy(padded[:], data)
	value := p.from.number(binary.LittleEndian.Uint64(padded[:]))
	word := p.to.word(value)
	if kept := p.to.number(word); !kept.equals(value) {
		return to, fmt.Errorf("%w: %s is %v, which does not fit its new type, %v", ErrDropped, p.path, value.String(), p.to)
	}
	return binary.LittleEndian.AppendUint64(to, word)[:len(to)+int(p.to.Size)], nil
}

// A number is exact, whatever its type. It is nil for NaN.
type number struct{ *big.Float }

func (n number) equals(other number) bool {
	if n.Float == nil || other.Float == nil {
		return n == other
	}
	return n.Cmp(other.Float) == 0
}

func (n number) String() string {
	if n.Float == nil {
		return "NaN"
	}
	if n.IsInt() {
		return n.Text('f', 0)
	}
	return n.Text('g', -1)
}

// number reads the low bytes of a word.
func (s *shape) number(word uint64) number {
	spare := 64 - 8*s.Size
	switch s.Form {
	case codec.IntForm:
		return number{new(big.Float).SetInt64(int64(word<<spare) >> spare)}
	case codec.UintForm:
		return number{new(big.Float).SetUint64(word << spare >> spare)}
	}
	value := math.Float64frombits(word)
	if s.Size == 4 {
		value = float64(math.Float32frombits(uint32(word)))
	}
	if math.IsNaN(value) {
		return number{}
	}
	return number{big.NewFloat(value)}
}

// word returns the bits of a number, or of another if it does not fit.
func (s *shape) word(n number) uint64 {
	value := math.NaN()
	if n.Float != nil {
		value, _ = n.Float64()
	}
	switch {
	case s.Form == codec.FloatForm && s.Size == 4:
		return uint64(math.Float32bits(float32(value)))
	case s.Form == codec.FloatForm:
		return math.Float64bits(value)
	case n.Float == nil:
		return 0
	case s.Form == codec.IntForm:
		signed, _ := n.Int64()
		return uint64(signed)
	}
	unsigned, _ := n.Uint64()
	return unsigned
}
