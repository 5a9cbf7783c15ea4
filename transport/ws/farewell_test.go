package ws

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/transport/internal/pump"
)

func FuzzFarewell(f *testing.F) {
	long := "closed 3 " + strings.Repeat("€\xff", 200)
	for _, seed := range []string{"", "closed 1 bye", "closed 256 x", "closed 0", long} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		why := parseFarewell(text)
		require.True(t, utf8.ValidString(why.Reason))
		require.LessOrEqual(t, len(why.Reason), pump.MaxReason)
		require.Equal(t, why, parseFarewell(farewell(*why)))
	})
}
