package sightline

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/sightline/sightline/internal/server/host"
)

const faultsPerSecond = 10

// eventLog is the default handler of faults. They have a rate, since clients can cause them at will.
type eventLog struct {
	logger          *slog.Logger
	since           time.Time
	logged, skipped int
}

func (l *eventLog) report(fault error) {
	if time.Since(l.since) >= time.Second {
		l.since, l.logged = time.Now(), 0
	}
	l.logged++
	if l.logged > faultsPerSecond {
		l.skipped++
		return
	}
	logger := l.to()
	if l.skipped > 0 {
		logger, l.skipped = logger.With("faults_not_logged", l.skipped), 0
	}
	logger.Warn("sightline fault", "error", fault)
}

func (l *eventLog) to() *slog.Logger { return cmp.Or(l.logger, slog.Default()) }

func (l *eventLog) followSessions(s *Sim, c *host.Callbacks) {
	c.Joined = append(c.Joined, guarded2(s, func(player PlayerID, identity string) {
		l.to().Debug("sightline player joined", "player", player, "identity", identity)
	}))
	c.Disconnected = append(c.Disconnected, guarded2(s, func(player PlayerID, cause error) {
		l.to().Debug("sightline player disconnected", "player", player, "cause", cause)
	}))
	c.Resumed = append(c.Resumed, guarded1(s, func(player PlayerID) { l.to().Debug("sightline player resumed", "player", player) }))
	c.Left = append(c.Left, guarded1(s, func(player PlayerID) { l.to().Debug("sightline player left", "player", player) }))
}
