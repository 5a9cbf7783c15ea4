// Package faultlog is the default handler of faults. They have a rate, since clients can cause them at will.
package faultlog

import (
	"cmp"
	"log/slog"
	"time"
)

const faultsPerSecond = 10

// Log belongs to one goroutine at a time. Without a Logger it writes to slog.Default().
type Log struct {
	Logger          *slog.Logger
	since           time.Time
	logged, skipped int
}

// Report logs a warning, unless there have been too many in this second.
func (l *Log) Report(fault error) {
	if time.Since(l.since) >= time.Second {
		l.since, l.logged = time.Now(), 0
	}
	l.logged++
	if l.logged > faultsPerSecond {
		l.skipped++
		return
	}
	logger := l.To()
	if l.skipped > 0 {
		logger, l.skipped = logger.With("faults_not_logged", l.skipped), 0
	}
	logger.Warn("sightline fault", "error", fault)
}

// To returns the logger in use.
func (l *Log) To() *slog.Logger { return cmp.Or(l.Logger, slog.Default()) }
