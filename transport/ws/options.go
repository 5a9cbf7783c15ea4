package ws

import (
	"time"

	"github.com/sightline/sightline/transport/internal/pump"
)

// Option changes a default of Handler or Dialer.
type Option func(*settings)

type settings struct {
	platformSettings
	timeout time.Duration
}

func newSettings(options []Option) settings {
	var s settings
	for _, option := range options {
		option(&s)
	}
	s.timeout = pump.TimeoutOrDefault(s.timeout)
	return s
}

// Timeout is how long a write may wait for a peer that does not read, before the connection is closed with TimedOut.
// The default, which also stands in for zero or less, is 10 seconds.
func Timeout(d time.Duration) Option { return func(s *settings) { s.timeout = d } }
