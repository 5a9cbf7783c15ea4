package sightline

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/sightline/sightline/internal/client/predict"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/session"
)

// ClientOption is given to [NewClient] or [Dial].
type ClientOption interface{ applyToClient(*clientConfig) }

type clientOption func(*clientConfig)

func (o clientOption) applyToClient(c *clientConfig) { o(c) }

type clientConfig struct {
	sharedConfig
	credential          []byte
	token               Token
	inputMargin, expiry int
	teleportSpeed       float64
	fadeTime            time.Duration
}

func newClientConfig(options []ClientOption) (*clientConfig, error) {
	c := &clientConfig{sharedConfig: defaultSharedConfig(), inputMargin: predict.DefaultMargin, fadeTime: defaultFadeTime}
	for _, option := range options {
		if option == nil {
			c.errs = append(c.errs, errNilOption)
		} else {
			option.applyToClient(c)
		}
	}
	return c, errors.Join(c.errs...)
}

// Credential is what the server's [Admit] hook is given. It has up to 8 KiB.
func Credential(credential []byte) ClientOption {
	return clientOption(func(c *clientConfig) {
		c.credential = bytes.Clone(credential)
		c.require(len(credential) <= session.MaxCredential, "the size of the Credential", len(credential), fmt.Sprint("at most ", session.MaxCredential))
	})
}

// Token is 128 random bits that resume a session.
type Token = session.Token

// Resume takes over the session of an earlier client, as after a restart of the game. If that has ended, the client
// logs in with its [Credential].
func Resume(token Token) ClientOption { return clientOption(func(c *clientConfig) { c.token = token }) }

// InputMargin is the least number of ticks early that an input aims to reach the server, and so how many packets in a
// row may be lost at no cost. It is 2 by default. On a link that loses packets the margin grows by itself, up to 8.
func InputMargin(ticks int) ClientOption {
	return clientOption(func(c *clientConfig) {
		c.inputMargin = ticks
		c.require(ticks >= 0 && ticks <= input.MaxLead/4, "InputMargin", ticks, fmt.Sprint("from 0 to ", input.MaxLead/4))
	})
}

// PendingExpiry drops a predicted spawn that has waited for so many updates. By default it waits for the server's word.
func PendingExpiry(ticks int) ClientOption {
	return clientOption(func(c *clientConfig) {
		c.expiry = ticks
		c.require(ticks >= 0, "PendingExpiry", ticks, "0 or more")
	})
}

// TeleportSpeed is the distance in one tick above which [Client.DrawAt] takes a move for a jump, though the server did
// not call [Sim.Teleport]. It is 10 by default.
func TeleportSpeed(distancePerTick float64) ClientOption {
	return clientOption(func(c *clientConfig) {
		c.teleportSpeed = distancePerTick
		c.require(distancePerTick > 0, "TeleportSpeed", distancePerTick, "above 0")
	})
}

const defaultFadeTime = 150 * time.Millisecond

// FadeTime is how long drawing takes to follow a correction by rollback. It is 150 ms by default. With 0, corrections
// and changes of timeline show at once.
func FadeTime(fade time.Duration) ClientOption {
	return clientOption(func(c *clientConfig) {
		c.fadeTime = fade
		c.require(fade >= 0, "FadeTime", fade, "0 or more")
	})
}
