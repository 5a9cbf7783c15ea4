package sightline

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"time"

	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/save"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/visibility"
)

// DefaultTickRate is the ticks per second of a server without the option [TickRate].
const DefaultTickRate = 60

// ServerOption is given to [NewServer].
type ServerOption interface{ applyToServer(*serverConfig) }

type serverOption func(*serverConfig)

func (o serverOption) applyToServer(c *serverConfig) { o(c) }

type serverConfig struct {
	sharedConfig
	host        host.Config
	scope       Scope
	threads     int
	sight       visibility.SightOptions
	intervals   replication.Intervals
	lookBack    time.Duration
	rewindTicks int
	compensates bool
	compose     engine.Composer
	// persist is nil unless the world is Persistent.
	persist func(*engine.Engine, engine.Composer) (engine.Driver, *save.Keeper, error)
}

// composingOption is a cluster's, which replaces the driver of a single server.
type composingOption interface {
	Compose(*engine.Engine) (engine.Driver, error)
}

func newServerConfig(options []ServerOption) (*serverConfig, error) {
	c := &serverConfig{sharedConfig: defaultSharedConfig(), threads: runtime.GOMAXPROCS(0), compose: engine.Single}
	c.host = host.Config{TickRate: DefaultTickRate, MaxConnections: 10_000, MaxPending: 1024, Random: defaultTokenSource}
	for _, option := range options {
		switch option := option.(type) {
		case nil:
			c.errs = append(c.errs, errNilOption)
		case composingOption:
			c.compose = option.Compose
		default:
			option.applyToServer(c)
		}
	}
	ticks := func(d time.Duration) uint64 { return uint64(math.Ceil(d.Seconds() * float64(c.host.TickRate))) }
	c.host.Timeout, c.host.HandshakeTime, c.host.Grace = ticks(c.timeout), ticks(c.timeout), ticks(c.grace)
	c.rewindTicks = int(ticks(c.lookBack))
	c.require(c.rewindTicks <= frame.GraceTicks, "LagCompensation", c.lookBack, fmt.Sprint("at most ", frame.GraceTicks, " ticks"))
	return c, errors.Join(c.errs...)
}

// TickRate sets the ticks per second, by which the server also counts its timeouts and budgets.
func TickRate(perSecond int) ServerOption {
	return serverOption(func(c *serverConfig) {
		c.host.TickRate = perSecond
		c.require(perSecond >= 1 && perSecond <= session.MaxTickRate, "TickRate", perSecond, fmt.Sprint("from 1 to ", session.MaxTickRate))
	})
}

// DefaultScope sets the scope of objects that have no [Scope] component. With [ScopeSight] or [ScopeListed], an object
// that the game forgot to mark does not leak. Without this option the default is [ScopeEveryone], except in a game that
// uses [Sight]. There, a tick that finds an object with a position and no scope sends nothing, and fails with
// [ErrNoDefaultScope].
func DefaultScope(scope Scope) ServerOption {
	return serverOption(func(c *serverConfig) {
		c.scope = scope
		c.require(scope >= ScopeEveryone && scope <= ScopeListed, "DefaultScope", scope, "one of the four scopes")
	})
}

// Threads limits how many goroutines share a tick's work. It is GOMAXPROCS by default. It never changes the bytes that are
// sent.
func Threads(count int) ServerOption {
	return serverOption(func(c *serverConfig) {
		c.threads = count
		c.require(count >= 1 && count <= 1024, "Threads", count, "from 1 to 1024")
	})
}

// SightOptions widen sight with a margin, a linger time or a look-ahead, or narrow it with the game's own test.
//
//	type SightOptions struct {
//		// Margin is how far past a source's radius an object that is already in sight stays in sight.
//		Margin float64
//		// LingerTicks is how long an object still counts as in sight after it has left.
//		LingerTicks int
//		// LookAhead is how far a source and a target may each move within a round trip. A target that could come round
//		// a corner by then counts as in sight.
//		LookAhead float64
//		// Test can veto a source and a target that have passed every other check.
//		Test func(Sighting) bool
//	}
type SightOptions = visibility.SightOptions

// Sighting is the question put to the Test of [SightOptions]: does Source, with its eye at From, see Target at To? Target
// is the zero entity when To is the last known place of a remembered object.
//
//	type Sighting struct {
//		Source, Target Entity
//		From, To       spatial.Point
//		Layer          spatial.Layer
//	}
type Sighting = visibility.Sighting

// TuneSight sets the SightOptions. All are off by default.
func TuneSight(options SightOptions) ServerOption {
	return serverOption(func(c *serverConfig) {
		c.sight = options
		c.require(spatial.ValidRadius(options.Margin), "the Margin of sight", options.Margin, "finite and not negative")
		c.require(spatial.ValidRadius(options.LookAhead), "the LookAhead of sight", options.LookAhead, "finite and not negative")
		c.require(options.LingerTicks >= 0, "the LingerTicks of sight", options.LingerTicks, "0 or more")
	})
}

// LagCompensation makes the server keep the history that [Seen] and [Sim.SeenAt] rewind through. lookBack is its length,
// which may be at most 60 ticks.
func LagCompensation(lookBack time.Duration) ServerOption {
	return serverOption(func(c *serverConfig) {
		c.lookBack, c.compensates = max(lookBack, 0), true
		c.require(lookBack >= 0, "LagCompensation", lookBack, "0 or more")
	})
}

// NoCongestionControl stops the server from fitting frames to each player's bandwidth. Then only a [Budget] and the limit
// of 32 packets a tick bound them. Use it for tests, and for links that are known to be fast.
func NoCongestionControl() ServerOption {
	return serverOption(func(c *serverConfig) { c.host.NoCongestionControl = true })
}

// Budget caps the bytes per second that each player is sent. What does not fit waits for a later frame. It must be at
// least 1,100, or 0 for no cap, which is the default.
func Budget(bytesPerSecond int) ServerOption {
	return serverOption(func(c *serverConfig) {
		c.host.Budget = bytesPerSecond
		c.require(host.ValidBudget(bytesPerSecond), "Budget", bytesPerSecond, fmt.Sprint("0, or at least ", host.MinBudget))
	})
}

// SlowBeyond updates the entities farther than distance from a player's pawn only once in so many ticks. Give it
// several times for several rings.
func SlowBeyond(distance float64, ticks int) ServerOption {
	return serverOption(func(c *serverConfig) {
		interval := replication.Interval{Beyond: distance, Ticks: ticks}
		c.intervals = append(c.intervals, interval)
		c.require(spatial.ValidRadius(distance) && ticks >= 1, "SlowBeyond", interval, "a finite distance from 0, and 1 tick or more")
	})
}

// AdmitOlderClients lets in clients that lack types or fields which this server has gained. They skip what they do not
// know, and the server still encodes once. A field that is added to an input or a command needs a default, such as
// `sightline:"default=1"`, or a bare `sightline:"default"` for the zero value. Any other difference is refused by name.
//
// Such a client is told the names and layouts of all the types that are sent.
func AdmitOlderClients() ServerOption {
	return serverOption(func(c *serverConfig) { c.host.AdmitOlderClients = true })
}

// MaxConnections limits the sessions, whether connected or waiting for a resume, and the handshakes in progress. The
// defaults are 10,000 and 1,024.
func MaxConnections(sessions, pending int) ServerOption {
	return serverOption(func(c *serverConfig) {
		c.host.MaxConnections, c.host.MaxPending = sessions, pending
		c.require(min(sessions, pending) >= 1, "MaxConnections", min(sessions, pending), "1 or more")
	})
}

// TokenSource replaces crypto/rand as the source of session tokens. It is for tests that compare bytes.
func TokenSource(random io.Reader) ServerOption {
	return serverOption(func(c *serverConfig) {
		c.host.Random = random
		c.require(random != nil, "TokenSource", random, "a reader")
	})
}

// CountEveryFrame makes [Stats].Components exact, for which every frame is encoded twice. It is for tests and tuning.
func CountEveryFrame() ServerOption {
	return serverOption(func(c *serverConfig) { c.host.CountEveryFrame = true })
}
