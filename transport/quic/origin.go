//go:build !js

package quic

import (
	"net/http"
	"path"
	"slices"
	"strings"
)

// originAllowed follows the rules of the WebSocket handler, so that one list of patterns serves both.
func originAllowed(r *http.Request, patterns []string) bool {
	origin := strings.ToLower(r.Header.Get("Origin"))
	_, host, hasHost := strings.Cut(origin, "://")
	if !hasHost {
		return origin == "" // only browsers send one
	}
	// Browsers name the default port in a WebTransport request, and never in an origin.
	if host == strings.TrimSuffix(strings.ToLower(r.Host), ":443") {
		return true
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		subject := host
		if strings.Contains(pattern, "://") {
			subject = origin
		}
		matches, err := path.Match(strings.ToLower(pattern), subject)
		return err == nil && matches
	})
}
