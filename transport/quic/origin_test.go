//go:build !js

package quic

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzOrigin(f *testing.F) {
	for _, seed := range []string{
		"", "null", "https://game.test", "https://Game.test", "https://game.test:8443", "https://a.example.com",
		"http://a.example.com", "https://other.test/.example.com", "https://a.example.com.other.test",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, origin string) {
		lower := strings.ToLower(origin)
		own := strings.HasSuffix(lower, "://game.test") && strings.Count(lower, "://") == 1
		listed := strings.HasPrefix(lower, "https://") && strings.HasSuffix(lower, ".example.com") &&
			strings.Count(lower, "/") == 2
		request := &http.Request{Host: "game.test:443", Header: http.Header{"Origin": {origin}}}
		require.Equal(t, origin == "" || own || listed, originAllowed(request, []string{"https://*.example.com"}))
	})
}
