package quic

import (
	"time"

	"github.com/sightline/sightline/transport/internal/pump"
)

// Option changes a default of a listener or a dialer.
type Option func(*settings)

type settings struct {
	platformSettings
	timeout     time.Duration
	trustedHash string
}

func newSettings(options []Option) settings {
	var s settings
	for _, option := range options {
		option(&s)
	}
	s.timeout = pump.TimeoutOrDefault(s.timeout)
	return s
}

// Timeout is how long a peer may be silent, or take no packets, before the connection is closed with TimedOut.
// It also bounds a handshake. The default, which also stands in for zero or less, is 10 seconds.
func Timeout(d time.Duration) Option { return func(s *settings) { s.timeout = d } }

// TrustHash makes a dialer accept only the certificate with this hash, as package devcert gives it, in a browser too.
// It takes the place of the TLS option.
func TrustHash(hash string) Option { return func(s *settings) { s.trustedHash = hash } }
