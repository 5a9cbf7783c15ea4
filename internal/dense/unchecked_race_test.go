//go:build race

package dense

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUncheckedIsCheckedUnderTheRaceDetector(t *testing.T) {
	numbers := make([]int, 2, 8)
	assert.Same(t, &numbers[1], Uncheck(numbers).At(1))
	assert.Panics(t, func() { Uncheck(numbers).At(2) })
}
