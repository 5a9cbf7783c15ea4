package doctest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheReadmeShowsAllOfTheMinimalExample(t *testing.T) {
	example := read(t, ".go")["examples/minimal/main.go"]
	assert.Less(t, strings.Count(example, "\n"), 60)

	_, code, isProgram := strings.Cut(lines(example), "\npackage main\n")
	require.True(t, isProgram)
	var programs []string
	for _, block := range goBlocks(read(t, ".md")["README.md"]) {
		if _, shown, isProgram := strings.Cut(block, "\npackage main\n"); isProgram {
			programs = append(programs, shown)
		}
	}
	assert.Equal(t, []string{code}, programs)
}
