package sightline

import (
	"errors"
	"fmt"
	"log/slog"
	"time"
)

// SharedOption is both a [ServerOption] and a [ClientOption].
type SharedOption func(*sharedConfig)

func (o SharedOption) applyToServer(c *serverConfig) { o(&c.sharedConfig) }
func (o SharedOption) applyToClient(c *clientConfig) { o(&c.sharedConfig) }

type sharedConfig struct {
	report         func(error)
	log            *eventLog
	timeout, grace time.Duration
	// dialOption names the last option given that a client can follow only if it dials by itself.
	dialOption string
	errs       []error
}

var errNilOption = errors.New("sightline: an option is nil")

func defaultSharedConfig() sharedConfig {
	log := &eventLog{}
	return sharedConfig{report: defaultReport(log), log: log, timeout: 10 * time.Second, grace: 30 * time.Second}
}

func (c *sharedConfig) require(valid bool, option string, value any, wanted string) {
	if !valid {
		c.errs = append(c.errs, fmt.Errorf("sightline: %s is %v, but must be %s", option, value, wanted))
	}
}

// OnFault sets a handler for faults, which are otherwise logged. A fault is a problem that Sightline has worked around,
// such as a NaN position, a value out of range, or a client that misbehaves. One that concerns an entity is an
// *[EntityError].
func OnFault(handle func(error)) SharedOption {
	return func(c *sharedConfig) {
		c.report = handle
		c.require(handle != nil, "OnFault", nil, "a function")
	}
}

// Logger sets the logger, which is slog.Default() otherwise. Faults are logged as warnings, at most ten a second. A server
// also logs each join, disconnection, resume and leave, at the debug level.
func Logger(logger *slog.Logger) SharedOption {
	return func(c *sharedConfig) { c.log.Logger = logger }
}

// Timeout is how long a connection may be silent before it is closed, and how long a handshake may take. It is 10 s by
// default. On a server, 0 means never. Only a client made by [Dial] has a timeout, so [NewClient] refuses this option.
func Timeout(silence time.Duration) SharedOption {
	return func(c *sharedConfig) {
		c.timeout = max(silence, 0)
		if silence > 0 {
			c.dialOption = "Timeout"
		}
		c.require(silence >= 0, "Timeout", silence, "0 or more")
	}
}

// Grace is how long a server keeps a session after its connection breaks, and how long a client made by [Dial] keeps
// trying to resume it. It is 30 s by default. [NewClient] refuses this option.
func Grace(wait time.Duration) SharedOption {
	return func(c *sharedConfig) {
		c.grace = max(wait, 0)
		if wait > 0 {
			c.dialOption = "Grace"
		}
		c.require(wait >= 0, "Grace", wait, "0 or more")
	}
}
