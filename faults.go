package sightline

import (
	"cmp"
	"log/slog"
	"time"
)

const faultsPerSecond = 10

// faultLog is the default handler of faults. It has a rate, since clients can cause faults at will.
type faultLog struct {
	logger          *slog.Logger
	since           time.Time
	logged, skipped int
}

func (l *faultLog) report(fault error) {
	if time.Since(l.since) >= time.Second {
		l.since, l.logged = time.Now(), 0
	}
	if l.logged++; l.logged > faultsPerSecond {
		l.skipped++
		return
	}
	logger := cmp.Or(l.logger, slog.Default())
	if l.skipped > 0 {
		logger, l.skipped = logger.With("faults_not_logged", l.skipped), 0
	}
	logger.Warn("sightline fault", "error", fault)
}
