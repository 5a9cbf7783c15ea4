package sightline

import (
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

func defaultSharedConfig() sharedConfig {
	log := &eventLog{}
	return sharedConfig{report: defaultReport(log), log: log, timeout: 10 * time.Second, grace: 30 * time.Second}
}

func (c *sharedConfig) require(valid bool, option string, value any, wanted string) {
	if !valid {
		c.errs = append(c.errs, fmt.Errorf("sightline: %s is %v, but must be %s", option, value, wanted))
	}
}

// OnFault replaces the logging of the faults that a tick or an update survives: a NaN position, a value out of range,
// a client that misbehaves. One that concerns an entity is an *[EntityError].
func OnFault(handle func(error)) SharedOption {
	return func(c *sharedConfig) {
		c.report = handle
		c.require(handle != nil, "OnFault", nil, "a function")
	}
}

// Logger replaces slog.Default(). Faults are warnings, up to ten a second. A server also logs each join,
// disconnection, resume and leave, at the debug level.
func Logger(logger *slog.Logger) SharedOption {
	return func(c *sharedConfig) { c.log.Logger = logger }
}

// Timeout is the silence after which a connection is given up, and the time allowed for a handshake: 10 s by
// default. On a server 0 is never. A client has one only if it was made by [Dial]: [NewClient] refuses it.
func Timeout(silence time.Duration) SharedOption {
	return func(c *sharedConfig) {
		c.timeout = max(silence, 0)
		if silence > 0 {
			c.dialOption = "Timeout"
		}
		c.require(silence >= 0, "Timeout", silence, "0 or more")
	}
}

// Grace is how long after a connection breaks a server keeps the session, and a client made by [Dial] tries to resume it.
// It is 30 s by default. [NewClient] refuses it.
func Grace(wait time.Duration) SharedOption {
	return func(c *sharedConfig) {
		c.grace = max(wait, 0)
		if wait > 0 {
			c.dialOption = "Grace"
		}
		c.require(wait >= 0, "Grace", wait, "0 or more")
	}
}
