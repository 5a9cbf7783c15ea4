//go:build !js

package ws

import "crypto/tls"

type platformSettings struct {
	origins []string
	tls     *tls.Config
}

// AllowOrigins lets pages from other origins connect to a Handler. By default only pages from its own host and port
// can. A pattern is a host or an origin in the syntax of path.Match: "localhost:*", "https://*.example.com".
//
// The check keeps other sites from using a visitor's browser. It is no authentication: programs can send any origin.
func AllowOrigins(patterns ...string) Option {
	return func(s *settings) { s.origins = append(s.origins, patterns...) }
}

// TLS is the configuration with which a Dialer checks a wss server. The default trusts the system's authorities.
// It does not exist in a browser, which makes that check itself.
func TLS(config *tls.Config) Option { return func(s *settings) { s.tls = config } }
